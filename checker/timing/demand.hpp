// What a launch asks of each part of the card, instruction by instruction.
#pragma once

#include <array>
#include <vector>

#include "timing/monitor.hpp"

namespace lab::timing {

// All in cycles, over the whole launch.
enum Resource : std::uint8_t {
  // Of a multiprocessor.
  issue_slots,
  fp32_pipe,
  integer_pipe,
  multiply_pipe,
  fp64_pipe,
  special_pipe,
  tensor_pipe,
  l1_data,
  constant_cache,
  port_in,  // From the L2 cache.
  port_out,
  // Of the card.
  l2_requests,
  l2_replies,
  memory_bus,
  atomic_queue,
  // Of a block's slowest warp, if it had the card to itself.
  own_work,
  memory_waits,
  resource_count,
};

struct Usage : std::array<double, resource_count> {
  Usage() : array{} {}
  Usage& operator+=(const Usage& more);
  Usage operator*(double factor) const;
};

// One instruction of the PTX.
struct Cost {
  std::uint32_t op = 0;
  Usage usage;
  Usage of_spills;  // The part that its spilt registers cause.
  double executions = 0;
  double active_share = 1;  // Of the lanes.

  // Of an access, for each request.
  double sectors = 0;
  double needed_sectors = 0;
  double passes = 0;
  double conflicts = 0;
  double turns = 0;         // Of an atomic in shared memory, or of a constant.
  double loaded_bytes = 0;  // From here on, over the launch.
  double memory_bytes = 0;
  double needed_memory_share = 1;
  double reuse = 0;  // How often the launch loads each byte of its buffer.
  bool is_local = false;
  double rounds = 0;  // Of waiting for it.
};

struct Shape {
  double blocks = 0;
  double warps = 0;          // Of a block.
  double resident = 0;       // Blocks that a multiprocessor can hold.
  double barriers = 0;       // That a warp passes.
  double longest_share = 1;  // The slowest block's time, over the mean.
  double imbalance = 1;      // A block's slowest warp's, over the mean.
  double crowding = 1;  // The busiest multiprocessor's work, over what even blocks would give it.
  double rounds_in_step = 1;  // How often a warp waits for memory from one barrier to the next.
  Handoffs::Result handoffs;
  double idle_cycles = 0;  // Spent watching the clock.
};

struct Demand {
  Shape shape;
  Usage total;
  std::vector<Cost> costs;
  double memory_bytes = 0;
  std::array<double, 3> flops{};  // Of floats, of doubles, and on the tensor cores.
};

// `magnify` asks about a launch with that many times the blocks and the work.
Demand demand_of(const sim::Launch& launch, const Monitor& monitor, double magnify);

}  // namespace lab::timing
