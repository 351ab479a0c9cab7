#pragma once

#include "ptx/body.hpp"

namespace lab::sim {

// nvcc gives each step of a sum a register of its own, and a warp's register is 256 bytes here. So
// that an unrolled loop stays in the host's cache, a step takes over that of the step before.
void merge_sum_chains(ptx::Body& body);

}  // namespace lab::sim
