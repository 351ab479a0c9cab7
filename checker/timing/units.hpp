// Which part of a multiprocessor an instruction keeps busy.
#pragma once

#include "ptx/sass.hpp"
#include "simulator/op.hpp"

namespace lab::timing {

enum class Unit : std::uint8_t {
  none,  // Control, and the uniform datapath: they only take a turn at the scheduler.
  fp32,
  half,
  multiply,  // Of integers, and the moves that pose as that.
  wide_multiply,
  integer,  // Also comparisons, selections and minima of floats.
  fp64,
  special,  // Reciprocals, roots, exponentials, conversions, bit counts.
  tensor,
  system,  // A read of threadIdx or the like.
  constant,
  shuffle,
  barrier,
  fence,
  copy,  // Asynchronous. Its wait is timed as the kernel runs.
  shared,
  local,
  global,  // Or generic.
};

Unit unit_of(const ptx::Sass& sass);
Unit unit_of(const sim::Op& op);  // A guess, where there is no machine code.

// Whether each copy that the assembler makes of `op` has exactly one such instruction.
bool marks_a_copy(const ptx::Sass& sass, const sim::Op& op);
bool merges_lanes(const ptx::Sass& sass);  // It lets a warp make one atomic update for all.
// Registers lie in two banks, each of which gives one in a cycle. How many more cycles that takes.
unsigned register_conflicts(const ptx::Sass& sass, const ptx::Sass& before);

enum class Flow : std::uint8_t { straight, branch, call, indirect, end };
Flow flow_of(const ptx::Sass& sass);

}  // namespace lab::timing
