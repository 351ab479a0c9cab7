#pragma once

#include <string>

#include "simulator/program.hpp"

namespace lab::sim {

// Something wrong, other than a memory access, that the simulator itself runs into.
struct Hazard {
  enum Kind : std::uint8_t {
    barrier_skipped,  // `others` went round the barrier at which `lanes` wait.
    not_in_mask,      // `lanes` ran a collective whose mask leaves them out.
    partial_warp,     // `lanes` ran an instruction that needs all 32.
    deadlock,         // `lanes` wait for `others`, which will never come.
    endless,          // A loop that can never end.
    long_loop,        // One that may, but no block has finished for too long.
    starved,          // Either, and this block watches global memory.
    too_much_work,
    stalled,  // `lanes` wait for what Warp::stall() says, and no other thread can go on.
    trap,
    assertion,
    stack_overflow,
    unknown_format,  // printf was given `text`, and goes on.
    long_format,     // It has `text` values to print.
    heap_exhausted,  // malloc returns null, and the kernel goes on.
    bad_function_pointer,
    bad_free,
  };
  Kind kind;
  const Warp& warp;
  const Op& op;
  Mask lanes = 0;
  Mask others = 0;
  std::string text = {};
  const Op* others_wait_at = nullptr;
  std::size_t bytes = 0;    // Of stack or heap, that are wanted,
  std::size_t limit = 0;    // and that there are.
  std::uint64_t steps = 0;  // Since a block last finished.
};

}  // namespace lab::sim
