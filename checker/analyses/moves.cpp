#include "analyses/moves.hpp"

#include "analyses/counters.hpp"
#include "analyses/value_types.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

Move::Kind kind_of(const Op& op) {
  if (op.kind == Op::atomic) return Move::atomic;
  return op.kind == Op::load ? Move::read : Move::write;
}

bool is_private(const sim::Warp& warp, const sim::Region* region) {
  return region == &warp.stack() || region == warp.program().parameter_space;
}

}  // namespace

std::optional<Move> move_of(const sim::Access& access) {
  if (is_private(access.warp, &access.region)) return std::nullopt;
  const Op& op = access.op;
  Move move{kind_of(op), &op, access.warp.index(), access.lanes, &access.region};
  if (access.async) move.issuer = access.async->issuer;
  if (access.region.kind == sim::Region::shared && !op.is(Op::async_proxy))
    move.conflicts = bank_conflicts(access);
  for (const unsigned lane : sim::each(access.lanes)) {
    move.targets.push_back(std::int64_t(access.offsets[lane]));
    if (op.kind == Op::atomic && !access.async) {
      move.values.push_back(access.warp.in(op, op.in.size() - 1)[lane]);
      continue;
    }
    const std::byte* from = access.stored ? access.stored + std::size_t{lane} * op.bytes()
                                          : access.region.data + access.offsets[lane];
    for (unsigned i = 0; i < op.elements; ++i, from += op.type.size)
      std::memcpy(&move.values.emplace_back(), from, op.type.size);
  }
  return move;
}

std::optional<Move> move_of(const sim::BadAccess& access) {
  if (is_private(access.warp, access.region)) return std::nullopt;
  Move move{kind_of(access.op),    &access.op,    access.warp.index(),
            sim::bit(access.lane), access.region, true};
  move.targets = {access.region ? std::int64_t(access.address - access.region->base) : 0};
  return move;
}

std::optional<Move> move_of(const sim::Exchange& exchange) {
  const sim::Collective& collective = exchange.collective;
  if (!collective.shuffled) return std::nullopt;
  Move move{Move::shuffle, &exchange.op, exchange.warp.index(), exchange.lanes};
  for (const unsigned lane : sim::each(exchange.lanes)) {
    move.targets.push_back(collective.source[lane]);
    move.values.push_back((*collective.in[0])[lane]);
  }
  return move;
}

Move test_of(const sim::Warp& warp, const Op& op, sim::Mask lanes) {
  Move move{Move::test, &op, warp.index(), lanes};
  for (const unsigned lane : sim::each(lanes))
    move.values.insert(move.values.end(), {warp.in(op, 0)[lane], warp.in(op, 1)[lane]});
  return move;
}

std::vector<std::string> values_text(const Move& move) {
  const std::size_t each = move.values.size() / sim::count(move.lanes);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < move.values.size(); ++i) {
    if (i % each == 0)
      texts.emplace_back();
    else
      texts.back() += move.kind == Move::test ? " with " : ", ";
    texts.back() += value_text(move.values[i], move.type);
  }
  return texts;
}

}  // namespace lab::analyses
