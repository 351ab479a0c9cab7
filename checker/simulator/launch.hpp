#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "protocol/schedule.hpp"
#include "simulator/program.hpp"

namespace lab::sim {

class Observer;
class Warp;
struct Access;
struct BadAccess;
struct Hazard;
struct Launch;
struct Misuse;

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  Dim3 coordinates(std::uint64_t index) const {
    return {std::uint32_t(index % x), std::uint32_t(index / x % y), std::uint32_t(index / x / y)};
  }
};

enum class Outcome : std::uint8_t {
  completed,
  illegal_address,
  misaligned_address,
  illegal_instruction,
  trapped,
  assertion_failed,
  stuck,      // A deadlock, or the step budget ran out.
  abandoned,  // The blocks wait for each other, so a sample of them says nothing.
};

// Thrown to end a launch early, once the observers have been told why.
struct Abort {
  Outcome outcome;
};

// Thrown for a launch that is not wrong, but would take too long.
struct TooLarge {
  double steps;
  std::vector<SourceLine> loop = {};  // If a block is still in it, and may or may not leave.
};

// Returns at once, unless the launch runs on several cores.
void wait_for_earlier_blocks();

// What outlives a launch.
struct Machine {
  Memory memory;
  std::vector<Observer*> observers;
  std::function<void(std::string_view)> print;
  std::size_t stack_limit = card::usual_stack_bytes;
  std::size_t heap_limit = card::usual_heap_bytes;
  std::map<Address, Region*> heap;
  std::size_t heap_bytes = 0;
  std::uint64_t cycles = 0;  // What clock64() starts from.

  template <class... Parameters, class... Arguments>
  void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    constexpr bool is_fault =
        ((std::is_same_v<Arguments, BadAccess> || std::is_same_v<Arguments, Hazard> ||
          std::is_same_v<Arguments, Misuse>) ||
         ...);
    if (tells_only_faults && !is_fault) return;
    if (tells_only_faults) wait_for_earlier_blocks();
    for (Observer* observer : observers) (observer->*event)(arguments...);
  }
  void notify(const Access& access);
  void notify_step(const Warp& warp, const Op& op, Mask lanes);

  // Now and then, with the share of the launch that is done.
  std::function<void(const Launch&, double)> report_progress = [](const Launch&, double) {};

  // Of the launch in progress.
  bool tells_only_faults = false;
  std::vector<Observer*> access_listeners;
  std::vector<Observer*> step_listeners;

 private:
  template <class Call>
  static void notify_listeners(std::vector<Observer*>& listeners, Call call);
};

// On a warp's own clock, as if it had the card to itself.
struct Cycles {
  double busy = 0;
  double waiting = 0;  // For memory beyond the multiprocessor.

  double total() const { return busy + waiting; }
  Cycles& operator+=(const Cycles& more) {
    busy += more.busy;
    waiting += more.waiting;
    return *this;
  }
};

struct Launch {
  const Program* program = nullptr;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;  // In blocks.
  bool has_explicit_cluster = false;
  std::size_t dynamic_shared = 0;
  std::vector<std::byte> arguments;
  Address grid_barrier = 0;  // The workspace of a cooperative launch.
  HostStack launched_at;
  std::size_t stack_limit = card::usual_stack_bytes;  // As it was at the launch.
  unsigned blocks_per_multiprocessor = 1;
  protocol::StepLimits budget;
  protocol::Schedule schedule;
  bool is_fast = false;  // Observers hear only of faults, and blocks may run on several cores.
  std::vector<Cycles> op_cycles;  // What each op adds to its warp's clock, if anything.

  // Filled in as it runs.
  std::vector<std::uint64_t> executions;    // Of each op.
  std::vector<std::uint64_t> absent_lanes;  // In those, for having gone another way or exited.
  std::uint64_t steps = 0;
  std::uint64_t blocks_run = 0;
  bool sampled = false;
  bool yields_after_atomics = false;     // Blocks of a descending launch are still to start.
  bool yields_after_polls = false;       // Two paired blocks are taking turns.
  std::uint64_t longest_clock_wait = 0;  // Cycles for which a warp watched the clock.

  Dim3 clusters() const { return {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}; }
  unsigned threads() const { return unsigned(block.volume()); }
  double sample_scale() const { return sampled ? double(grid.volume()) / double(blocks_run) : 1; }
};

// To its end. execution.hpp has the form that can pause.
Outcome run(Machine& machine, Launch& launch);

}  // namespace lab::sim
