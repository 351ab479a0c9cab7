#include "timing/monitor.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "simulator/banks.hpp"
#include "timing/stalls.hpp"

namespace lab::timing {
namespace {

// Shared memory is carved out of the L1 cache, in one of these sizes. The cache keeps 28 KB more.
double cache_left(double shared_bytes, const protocol::CardModel& card) {
  constexpr double kept = 28 << 10;
  for (const int kilobytes : {0, 8, 16, 32, 64, 100, 132, 164, 196})
    if (const double carved = 1024.0 * kilobytes; carved >= shared_bytes)
      return std::max(card.shared_per_multiprocessor - carved, 0.0) + kept;
  return kept;
}

}  // namespace

void Monitor::reset(const protocol::CardModel& card) {
  card_ = card;
  l2_.reset(card);
}

void Monitor::prepare(sim::Launch& launch) const {
  launch.op_cycles = nominal_cycles(*launch.program, card_);
}

const Monitor::Slots& Monitor::slots_of(const sim::Program& program) {
  auto& slots = program.shadow.get<Slots>();
  if (!slots.of_op.empty()) return slots;
  const MachineCode& code = MachineCode::of(program);
  slots.of_op.assign(program.ops.size(), sim::nowhere);
  for (std::size_t pc = 0; pc < program.ops.size(); ++pc) {
    const sim::Op& op = program.ops[pc];
    if (!op.is_access() || op.is(sim::Op::parameter)) continue;
    std::uint32_t& slot = slots.of_op[code.first_op(pc)];
    if (slot == sim::nowhere) {
      slot = std::uint32_t(slots.merges_lanes.size());
      slots.merges_lanes.push_back(program.sass.empty() && !op.type.is_float());
    }
    slots.of_op[pc] = slot;
  }
  for (const MachineCode::Instruction& instruction : code.instructions())
    if (instruction.merges_lanes && slots.of_op[instruction.op] != sim::nowhere)
      slots.merges_lanes[slots.of_op[instruction.op]] = true;
  return slots;
}

void Monitor::on_launch(const sim::Launch& launch) {
  const sim::Program& program = *launch.program;
  slots_ = &slots_of(program);
  traffic_.assign(slots_->merges_lanes.size(), {});
  const std::size_t shared = program.shared_bytes + launch.dynamic_shared;
  resident_ = std::max(occupancy(launch.threads(), program.registers, shared, card_).blocks, 1U);
  l1_bytes_ =
      cache_left(double(resident_ * (shared + sim::card::shared_reserved_per_block)), card_);
  started_ = 0;
  l2_.start_launch();
  clocks_.start_launch(launch, std::size_t(card_.multiprocessors), resident_);
  contention_.start_launch();
  handoffs_.start_launch(program, MachineCode::of(program));
}

// Blocks are dealt to the multiprocessors in turn. Two of those have their L1 cache replayed; all
// the blocks of a sample go to one.
void Monitor::on_block_start(const sim::Block& block) {
  const auto multiprocessors = std::uint64_t(card_.multiprocessors);
  const std::uint64_t spread = block.launch().sampled ? 1 : multiprocessors;
  if (started_ % (resident_ * multiprocessors) == 0 && started_ != 0) {
    l2_.replay(traffic_);
    contention_.end_wave(false);
  }
  auto& placed = block.shadow.get<Placed>() = {started_, started_ / spread / resident_};
  if (started_ % spread == 0)
    placed.l1 = l1_.data();
  else if (started_ % spread == std::min(spread, block.launch().grid.volume()) / 2)
    placed.l1 = &l1_[1];
  if (placed.l1 && placed.l1->is_full()) placed.l1 = nullptr;
  if (placed.l1) ++placed.l1->blocks;
  ++started_;
  clocks_.start_block(block);
  if (handoffs_.is_needed()) handoffs_.start_block(block);
}

void Monitor::on_launch_end(const sim::Launch& launch) {
  const double sharing =
      std::min(double(resident_), std::ceil(double(launch.grid.volume()) / card_.multiprocessors));
  for (L1& l1 : l1_) {
    const bool is_partial = launch.sampled || l1.is_full();
    l1.replay(l1_bytes_ * (is_partial ? std::min(1.0, l1.blocks / sharing) : 1), traffic_);
  }
  l2_.end_launch(traffic_);
  if (launch.sampled) l2_.reset(card_);
  contention_.end_wave(launch.sampled);
}

void Monitor::on_access(const sim::Access& access) {
  const std::uint32_t slot = slots_->of_op[access.warp.pc(access.op)];
  if (slot == sim::nowhere) return;
  if (access.region.kind == sim::Region::shared) return on_shared(access, traffic_[slot].shared);
  if (access.region.kind != sim::Region::constant) return on_cached(access, slot);
  constexpr unsigned constant_line_bytes = 64;
  Traffic::Constant& tally = traffic_[slot].constant;
  const std::uint64_t line = access.first_offset() / constant_line_bytes;
  tally.new_lines += std::exchange(constant_line_, line) != line;
  if (!tally.measures_next()) return;
  std::set<std::uint64_t> addresses;
  for (const unsigned lane : sim::each(access.lanes)) addresses.insert(access.offsets[lane]);
  tally.addresses += tally.weight * double(addresses.size());
  tally.lowest = std::min(tally.lowest, *addresses.begin());
  tally.highest = std::max(tally.highest, *addresses.rbegin());
}

void Monitor::on_shared(const sim::Access& access, Traffic::Shared& tally) {
  const bool measures = tally.measures_next();
  if (access.op.kind == sim::Op::atomic) contention_.on_shared(access, measures, tally);
  if (!measures || access.op.is(sim::Op::async_proxy)) return;
  const sim::Banks banks = sim::banks_of(access);
  tally.passes += tally.weight * banks.passes;
  tally.conflicts += tally.weight * banks.conflicts;
  tally.bytes = access.op.bytes();
  tally.kind = access.op.kind;
}

void Monitor::on_cached(const sim::Access& access, std::uint32_t slot) {
  const sim::Op& op = access.op;
  const sim::Warp& warp = access.warp;
  const Placed& placed = warp.block().shadow.get<Placed>();
  Traffic::Cached& tally = traffic_[slot].cached;
  const bool is_local = access.region.kind == sim::Region::local;
  if (op.is_strong() && !is_local && handoffs_.is_needed())
    handoffs_.on_strong_access(access, card_);
  if (op.kind == sim::Op::atomic && !is_local)
    tally.updates += contention_.on_global(access, warp.pc(op), slots_->merges_lanes[slot], card_);
  if (access.async && op.kind == sim::Op::load) clocks_.on_asynchronous_load(access);

  const bool measures = tally.measures_next();
  const bool is_in_l1 = placed.l1 && !op.is_strong() && !placed.l1->is_full();
  const auto wanted = [&](std::uint64_t line) { return measures || is_in_l1 || L2::follows(line); };
  // A warp takes over the local memory of one that has ended.
  const auto own_lines = [&] {
    const std::uint64_t block = placed.ordinal % (resident_ * std::uint64_t(card_.multiprocessors));
    return sim::local_window +
           (block * warp.block().warps().size() + warp.index()) * warp.program().stack_bytes;
  };
  const Pieces pieces = is_local ? Pieces(access, own_lines(), wanted) : Pieces(access, wanted);
  if (pieces.size() == 0) return;
  if (measures) {
    tally.lines += tally.weight * pieces.size();
    for (const Piece& piece : pieces) {
      tally.sectors += tally.weight * std::popcount(piece.sectors);
      tally.bytes += tally.weight * piece.bytes;
    }
    tally.passes +=
        tally.weight * (is_local ? std::ceil(op.bytes() / 4.0) : sim::banks_of(access).passes);
    tally.region = is_local ? nullptr : &access.region;
    tally.kind = op.kind;
    tally.is_local = is_local;
    tally.is_tile = op.is(sim::Op::of_tile);
    tally.is_asynchronous = access.async != nullptr;
    tally.is_bulk = op.is(sim::Op::async_proxy);
  }
  Touch touch{.time = Touch::time_of(placed.wave, warp),
              .line = 0,
              .op = slot,
              .block = std::uint32_t(placed.ordinal),
              .warp = std::uint8_t(warp.index()),
              .sectors = 0,
              .bytes = 0,
              .reads = op.kind != sim::Op::store,
              .writes = op.kind != sim::Op::load,
              .is_first = true};
  for (const Piece& piece : pieces) {
    touch.line = piece.line;
    touch.sectors = piece.sectors;
    touch.bytes = piece.bytes;
    if (is_in_l1) placed.l1->note(touch);
    if (L2::follows(piece.line)) {
      // A sample's blocks that share a line are neighbours, and would be on the card together.
      Touch at_l2 = touch;
      if (warp.launch().sampled) at_l2.time = Touch::time_of(0, warp);
      l2_.note(at_l2, traffic_);
    }
    touch.is_first = false;
  }
}

}  // namespace lab::timing
