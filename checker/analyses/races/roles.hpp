// What each access of a kernel is for, as far as its code shows.
#pragma once

#include <vector>

#include "simulator/observer.hpp"

namespace lab::analyses {

struct Role {
  bool reads_back = false;     // A strong read whose value is used. ptxas makes any other a `red`.
  bool observes = false;       // Its thread acts on which write it saw.
  bool repeats = false;        // Its value decides whether it is made again.
  bool awaits = false;         // It repeats, or its value decides whether a fence is reached.
  bool only_compared = false;  // Its value goes nowhere but into tests.
  bool guesses = false;        // Its value is what a compare-and-swap will expect.
  bool hands_over = false;     // It is volatile, and placed as a flag's write or read is.
  bool in_library = false;
  bool in_toolkit = false;

  // Accesses of one class conflict with the same others, so a later one can stand for an earlier.
  std::uint32_t class_bit = 0;
  std::uint32_t rivals = 0;  // The classes that it may race with.
};

struct Roles {
  static const Roles& of(const sim::Program& program);

  static constexpr std::uint32_t mixed_class = 1U << 31;  // For those that did not fit.

  std::vector<Role> by_op;
  bool has_read_only = false;
  bool has_block_scope = false;
  // Threads of two warps may be ordered by something other than a barrier of their whole block.
  bool has_signals = false;
};

}  // namespace lab::analyses
