// What threads do together: shuffles, votes, matches and barriers.
#include <algorithm>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

// Results, then inputs of the instruction's type, then the mask.
void collective(Decoder& d, void (*combine)(Collective&), std::size_t inputs) {
  d.require(d.has("sync") && d.operands() == inputs + 2);
  d.op.kind = Op::collective;
  d.op.type = d.type();
  d.op.combine = combine;
  d.op.run = [](Warp& warp, const Op& op, Mask) { warp.meet(op); };
  for (const ptx::Operand& result : d.items(0)) d.output(result);
  d.require(d.outputs.size() <= 2);
  for (std::size_t i = 1; i <= inputs; ++i) d.input(i, d.op.type);
  d.input(inputs + 1, b32_type);
}

enum Shuffle : u8 { up, down, butterfly, by_index };

template <Shuffle kind>
void shuffle(Collective& m) {
  m.shuffled = true;
  for (int lane = 0; lane < int(warp_size); ++lane) {
    const int b = int((*m.in[1])[lane] & 31);
    const int clamp = int((*m.in[2])[lane] & 31);
    const int segment = int((*m.in[2])[lane] >> 8 & 31);
    const int limit = (lane & segment) | (clamp & ~segment);
    const int wanted =
        std::array{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)}[kind];
    const bool in_range = kind == up ? wanted >= limit : wanted <= limit;
    const int source = in_range ? wanted : lane;
    m.source[lane] = u8(source);
    m.out[0][lane] = has(m.lanes, source) ? (*m.in[0])[source] : 0;
    m.out[1][lane] = in_range;
  }
}

enum Vote : u8 { all, any, uniform, ballot };

template <Vote kind>
void vote(Collective& m) {
  const Mask yes = true_lanes(*m.in[0]);
  for (const unsigned lane : each(m.lanes)) {
    const Mask group = m.group(lane);
    const Mask votes = yes & group;
    m.out[0][lane] =
        std::array<Mask, 4>{votes == group, votes != 0, votes == group || votes == 0, votes}[kind];
  }
}

template <bool needs_all>
void match(Collective& m) {
  const auto value = [&](unsigned lane) { return extend((*m.in[0])[lane], m.op->type); };
  for (const unsigned lane : each(m.lanes)) {
    Mask same = 0;
    for (const unsigned other : each(m.group(lane)))
      same |= Mask(value(other) == value(lane)) << other;
    m.out[1][lane] = same == m.group(lane);
    m.out[0][lane] = needs_all && same != m.group(lane) ? 0 : same;
  }
}

void reduce(Collective& m) {
  const auto value = [&](unsigned lane) { return s64(extend((*m.in[0])[lane], m.op->type)); };
  for (const unsigned lane : each(m.lanes)) {
    s64 a = value(lane);
    for (const unsigned other : each(m.group(lane) & ~bit(lane))) {
      const s64 b = value(other);
      a = std::array{a + b, std::min(a, b), std::max(a, b), a & b, a | b, a ^ b}[m.op->mode];
    }
    m.out[0][lane] = u64(a);
  }
}

void decode_shfl(Decoder& d) {
  constexpr std::array kinds{shuffle<up>, shuffle<down>, shuffle<butterfly>, shuffle<by_index>};
  collective(d, kinds[d.one_of({"up", "down", "bfly", "idx"})], 3);
}

void decode_vote(Decoder& d) {
  constexpr std::array kinds{vote<all>, vote<any>, vote<uniform>, vote<ballot>};
  collective(d, kinds[d.one_of({"all", "any", "uni", "ballot"})], 1);
}

void decode_match(Decoder& d) {
  collective(d, d.one_of({"any", "all"}) ? match<true> : match<false>, 1);
}

void decode_redux(Decoder& d) {
  d.op.mode = d.one_of({"add", "min", "max", "and", "or", "xor"});
  d.require(!d.is_float());
  collective(d, reduce, 1);
}

void decode_elect(Decoder& d) {
  d.require(d.has("sync"));
  d.op.kind = Op::collective;
  d.op.type = b32_type;
  d.op.run = [](Warp& warp, const Op& op, Mask) { warp.meet(op); };
  d.op.combine = [](Collective& m) {
    for (const unsigned lane : each(m.lanes)) {
      m.out[0][lane] = first_lane(m.group(lane));
      m.out[1][lane] = m.out[0][lane] == lane;
    }
  };
  for (const ptx::Operand& result : d.items(0)) d.output(result);
  d.require(d.outputs.size() == 2);
  d.input(1, b32_type);
}

void run_whole_warp(Warp& warp, const Op& op, Mask lanes) {
  if (lanes != all_lanes) {
    warp.machine().notify(&Observer::on_hazard,
                          Hazard{Hazard::partial_warp, warp, op, lanes, ~lanes & warp.present()});
    throw Abort{Outcome::illegal_instruction};
  }
  if (op.mode != 0)
    warp.machine().notify(&Observer::on_synchronization,
                          Synchronization{.object = Synchronization::warp,
                                          .order = Order::acquire_release,
                                          .block = warp.block(),
                                          .op = op,
                                          .first_warp = warp.index(),
                                          .participants = {&lanes, 1}});
}

void decode_activemask(Decoder& d) {
  d.plain(
      d.type(),
      [](Warp& warp, const Op& op, Mask lanes) { broadcast(warp.out(op, 0), lanes, lanes); }, 0);
}

template <bool waits>
void run_barrier(Warp& warp, const Op& op, Mask lanes) {
  const unsigned first = first_lane(lanes);
  const unsigned id = warp.in(op, 0)[first] % Block::barrier_count;
  const auto expected = u32(warp.in(op, 1)[first]);
  const Mask votes = !op.out.empty() ? true_lanes(warp.in(op, 2)) & lanes : 0;
  warp.machine().notify(&Observer::on_synchronization,
                        Synchronization{.object = Synchronization::barrier,
                                        .order = Order::release,
                                        .block = warp.block(),
                                        .op = op,
                                        .first_warp = warp.index(),
                                        .participants = {&lanes, 1},
                                        .number = id,
                                        .whole_block = expected == 0});
  if (waits) warp.wait_at_barrier(id);
  warp.block().arrive(id, {.op = &op,
                           .threads = count(lanes),
                           .places = lanes == warp.alive() ? warp_size : count(lanes),
                           .expected = expected,
                           .votes = count(votes),
                           .waits = waits});
}

void decode_syncwarp(Decoder& d) {
  d.require(d.has("sync"));
  d.op.kind = Op::warp_sync;
  d.op.run = [](Warp& warp, const Op& op, Mask) { warp.meet(op); };
  d.op.weight = 0.5;
  d.input(0, b32_type);
}

template <bool always_aligned>
void decode_barrier(Decoder& d) {
  if (d.has("warp")) return decode_syncwarp(d);
  if (d.has("cluster")) return decode_cluster_barrier(d);
  d.has("cta");
  const unsigned form = d.one_of({"sync", "arrive", "red"});
  const bool votes = form == 2;
  const std::size_t first = votes ? 1 : 0;
  const bool for_some = d.operands() == (votes ? 4 : 2);
  d.op.kind = Op::barrier;
  if ((d.has("aligned") || always_aligned) && !for_some) d.op.traits = Op::aligned;
  d.op.run = form == 1 ? run_barrier<false> : run_barrier<true>;
  d.input(first, b32_type);
  if (for_some)
    d.input(first + 1, b32_type);
  else
    d.input_constant(0);
  if (!votes) return;
  d.op.mode = d.one_of({"popc", "and", "or"});
  d.type();
  d.output(d.operand(0));
  d.input(d.operands() - 1, predicate_type);
}

}  // namespace

void converge(Decoder& d, bool orders_memory) {
  d.op.kind = Op::collective;
  d.op.traits = Op::helper;
  d.op.weight = 0;
  d.op.combine = [](Collective&) {};
  d.op.run = [](Warp& warp, const Op& op, Mask lanes) {
    if (lanes != warp.alive()) warp.meet(op);
  };
  d.input_constant(all_lanes);
  d.then();
  d.op.traits = Op::helper;
  d.op.weight = 0;
  d.op.mode = orders_memory;
  d.op.run = run_whole_warp;
  d.then();
}

Opcodes collective_opcodes() {
  return {{"shfl", decode_shfl},         {"vote", decode_vote},
          {"match", decode_match},       {"redux", decode_redux},
          {"elect", decode_elect},       {"activemask", decode_activemask},
          {"bar", decode_barrier<true>}, {"barrier", decode_barrier<false>}};
}

}  // namespace lab::sim
