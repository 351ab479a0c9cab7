#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "simulator/program.hpp"

namespace lab::sim {

class Observer;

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
};

// What outlives a launch.
struct Machine {
  Memory memory;
  std::vector<Observer*> observers;
  std::function<void(std::string_view)> print;
  static constexpr std::size_t usual_stack_limit = 1024;
  static constexpr std::size_t usual_heap_limit = std::size_t{8} << 20;
  std::size_t stack_limit = usual_stack_limit;
  std::size_t heap_limit = usual_heap_limit;  // For malloc in kernels.
  std::map<Address, Region*> heap;
  std::size_t heap_bytes = 0;
  std::uint64_t cycles = 0;  // What clock64() starts from.

  template <class... Parameters, class... Arguments>
  void notify(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    for (Observer* observer : observers) (observer->*event)(arguments...);
  }
};

// A step is one instruction of one warp.
struct Budget {
  std::uint64_t without_progress = 50'000'000;  // Since a block last finished.
  std::uint64_t total = UINT64_MAX;
  std::uint64_t foreseen = UINT64_MAX;  // For the whole grid, going by its first blocks.
};

// How many blocks to run, of a grid that would take long.
struct Sampling {
  std::uint64_t cheap_steps = 6'000'000;  // A grid that takes no more is run whole.
  std::uint64_t steps = 1'000'000;
  std::uint64_t fewest = 8;
  std::uint64_t most = 64;
  bool scattered = false;  // Even spacing could keep to one column of a grid.
};

struct Launch {
  const Program* program = nullptr;
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared = 0;
  std::vector<std::byte> arguments;
  Address grid_barrier = 0;  // The workspace of a cooperative launch.
  HostStack launched_at;
  Budget budget;
  // Start the last block first, and hold each one after an atomic until the others have started.
  bool contrary = false;
  bool overtaking = false;  // Then let the held blocks go on, the newest first.
  bool may_sample = false;  // If the whole grid would take long, run only some of its blocks.
  bool hurried = false;     // Even if it would not, and then as few as will do.
  Sampling sampling;

  // Filled in as it runs.
  std::vector<std::uint64_t> executions;  // Of each op.
  std::uint64_t steps = 0;
  std::uint64_t blocks_run = 0;
  bool sampled = false;
  bool pausing = false;                  // Blocks of a contrary launch are still to start.
  std::uint64_t longest_clock_wait = 0;  // Cycles skipped for a warp that watched the clock.

  unsigned threads() const { return unsigned(block.volume()); }
  double sample_scale() const { return sampled ? double(grid.volume()) / double(blocks_run) : 1; }
  unsigned blocks_per_multiprocessor() const;
};

Outcome run(Machine& machine, Launch& launch);

}  // namespace lab::sim
