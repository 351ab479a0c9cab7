#include "analyses/moves.hpp"

#include <fmt/format.h>

#include "analyses/counters.hpp"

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

std::string value_text(std::uint64_t bits, ptx::Type type, bool is_signed) {
  if (type.pair) {
    const ptx::Type half = element_of(type);
    return value_text(bits, half, true) + ", " + value_text(bits >> 8 * half.size, half, true);
  }
  if (type.is_float()) return fmt::format("{:g}", sim::real_value(bits, type, false));
  const unsigned spare = 64 - 8 * std::max<unsigned>(type.size, 1);
  return is_signed ? std::to_string(std::int64_t(bits << spare) >> spare)
                   : std::to_string(bits << spare >> spare);
}

}  // namespace

std::optional<Move> move_of(const sim::Access& access) {
  if (is_private(access.warp, &access.region)) return std::nullopt;
  const Op& op = access.op;
  Move move{kind_of(op), &op, access.warp.index(), access.lanes, &access.region};
  if (access.region.kind == sim::Region::shared) move.conflicts = bank_conflicts(access);
  for (const unsigned lane : sim::each(access.lanes)) {
    move.targets.push_back(std::int64_t(access.offsets[lane]));
    if (op.kind == Op::atomic) {
      move.values.push_back(access.warp.in(op, op.inputs - 1)[lane]);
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
  const ptx::Type type = move.op->type;
  const bool is_signed = move.kind == Move::test ? type.kind != ptx::Type::unsigned_int
                                                 : type.size >= 4 || type.is_signed();
  const std::size_t each = move.values.size() / sim::count(move.lanes);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < move.values.size(); ++i) {
    if (i % each == 0)
      texts.emplace_back();
    else
      texts.back() += move.kind == Move::test ? " with " : ", ";
    texts.back() += value_text(move.values[i], type, is_signed);
  }
  return texts;
}

}  // namespace lab::analyses
