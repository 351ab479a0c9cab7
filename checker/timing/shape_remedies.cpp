// Changes to how a launch's work is shared among threads and blocks.
#include <algorithm>
#include <cmath>

#include "timing/remedies.hpp"

namespace lab::timing {
namespace {

using protocol::Remedy;

struct Facts {
  explicit Facts(const Trials& trials)
      : shape(trials.demand.shape),
        threads(trials.launch.threads()),
        registers(trials.launch.program->registers),
        shared(trials.launch.program->shared_bytes + trials.launch.dynamic_shared),
        now(occupancy(threads, registers, shared, trials.card)),
        capacity(shape.resident * trials.card.multiprocessors) {
    for (const Cost& cost : trials.demand.costs) turns = std::max(turns, turns_of(cost));
  }
  double turns_of(const Cost& cost) const { return cost.executions / (shape.blocks * shape.warps); }

  const Shape& shape;
  unsigned threads;
  unsigned registers;
  std::size_t shared;
  Occupancy now;
  double capacity;
  double turns = 0;  // Of the busiest loop, in one warp.
};

// The turns of the main loop are shared out. What each thread does besides is done more often.
void try_more_threads(Trials& trials, const Facts& facts) {
  const bool has_room = facts.shape.blocks < 0.8 * facts.capacity;
  const double factor =
      std::min(has_room ? facts.capacity / facts.shape.blocks : 4, facts.turns / 2);
  if (factor < 1.2 || facts.shape.blocks > 4 * facts.capacity) return;
  Shape shape = facts.shape;
  shape.blocks = std::floor(shape.blocks * factor + 1e-6);
  Usage total;
  for (const Cost& cost : trials.demand.costs)
    total += cost.usage * (facts.turns_of(cost) <= std::max(1.0, facts.turns / 16) ? factor : 1);
  trials.add({.kind = has_room ? Remedy::more_threads : Remedy::whole_waves,
              .figures = {{"blocks", facts.shape.blocks},
                          {"threads", facts.threads},
                          {"capacity", facts.capacity},
                          {"wanted", shape.blocks}}},
             shape, total);
}

void try_block_size(Trials& trials, const Facts& facts, unsigned threads) {
  const double factor = threads / (facts.shape.warps * sim::warp_size);
  Shape shape = facts.shape;
  shape.warps *= factor;
  shape.blocks = std::ceil(shape.blocks / factor);
  shape.resident =
      occupancy(threads, facts.registers, std::size_t(double(facts.shared) * factor), trials.card)
          .blocks;
  if (shape.resident == 0) return;
  // A block of less than a warp leaves lanes unused in every instruction.
  Usage total = trials.demand.total;
  if (const double used = facts.threads / double(sim::warp_size); used < 1) {
    shape.blocks = std::ceil(shape.blocks * used);
    for (std::size_t i = 0; i < resource_count; ++i)
      if (i != memory_bus && i != atomic_queue) total[i] *= used;
  }
  total[own_work] /= factor;
  total[memory_waits] /= factor;
  trials.add({.kind = factor > 1 ? Remedy::larger_blocks : Remedy::smaller_blocks,
              .figures = {{"blocks", facts.shape.blocks},
                          {"threads", facts.threads},
                          {"wanted", threads}}},
             shape, total);
}

void try_more_residents(Trials& trials, const Facts& facts) {
  const bool by_registers = facts.now.limiter == "registers";
  if (!by_registers && facts.now.limiter != "shared memory") return;
  const auto blocks_with = [&](unsigned registers, std::size_t shared) {
    return occupancy(facts.threads, registers, shared, trials.card).blocks;
  };
  // With much fewer registers, it would spill.
  unsigned registers = by_registers ? facts.registers * 2 / 3 : facts.registers;
  const std::size_t shared = by_registers ? facts.shared : facts.shared / 2;
  Shape shape = facts.shape;
  shape.resident = blocks_with(registers, shared);
  if (shape.resident == facts.shape.resident || trials.launch.program->spill_bytes != 0) return;
  if (by_registers) shape.resident = facts.shape.resident + 1;
  while (by_registers && blocks_with(registers + 1, shared) >= shape.resident) ++registers;
  trials.add({.kind = by_registers ? Remedy::fewer_registers : Remedy::less_shared_memory,
              .figures = {{"threads", facts.threads},
                          {"resident", facts.shape.resident},
                          {"wanted", shape.resident},
                          {"now", double(by_registers ? facts.registers : facts.shared)},
                          {"most", double(by_registers ? registers : shared)}}},
             shape, trials.demand.total);
}

void try_more_per_thread(Trials& trials, const Facts& facts) {
  constexpr double factor = 4;
  if (facts.shape.blocks < factor * facts.capacity) return;
  double loads = 0;
  for (const Cost& cost : trials.demand.costs)
    if (cost.loaded_bytes > 0) loads += facts.turns_of(cost);
  if (loads > 2.5) return;
  Shape shape = facts.shape;
  shape.blocks = std::ceil(shape.blocks / factor);
  Usage total = trials.demand.total;
  total[memory_waits] /= factor;
  total[own_work] /= 2;
  trials.add({.kind = Remedy::more_per_thread,
              .figures = {{"blocks", facts.shape.blocks}, {"loads", std::ceil(loads)}}},
             shape, total);
}

void try_handoffs(Trials& trials) {
  const Handoffs::Result& handoffs = trials.demand.shape.handoffs;
  Shape shape = trials.demand.shape;
  const auto add = [&](Remedy::Kind kind, double figure) {
    trials.add({.kind = kind, .site = trials.site_of(handoffs.op), .figures = {{"count", figure}}},
               shape, trials.demand.total);
  };
  if (handoffs.look_backs > shape.blocks / 2) {
    shape.handoffs.window = sim::warp_size;
    add(Remedy::look_further, handoffs.window);
  }
  shape.handoffs = {};
  if (handoffs.turns > handoffs.chain_links)
    add(Remedy::no_lock, handoffs.turns);
  else if (handoffs.chain_links > shape.blocks / 2)
    add(Remedy::look_back, handoffs.chain_links);
}

}  // namespace

void try_other_shapes(Trials& trials) {
  const Facts facts(trials);
  try_more_threads(trials, facts);
  if (facts.threads <= 128 || facts.threads > 512) try_block_size(trials, facts, 256);
  try_more_residents(trials, facts);
  try_more_per_thread(trials, facts);
  try_handoffs(trials);
}

}  // namespace lab::timing
