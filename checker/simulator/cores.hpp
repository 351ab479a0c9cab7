// A fast launch on all the host's cores.
#pragma once

#include "simulator/launch.hpp"

namespace lab::sim {

// No block of it can wait for another.
bool has_independent_blocks(const Launch& launch);

// Runs the clusters from `first` on. What depends on their order, such as an atomic, a printf or a
// fault, waits until all earlier ones have ended. So the results are those of one core.
void run_on_all_cores(Machine& machine, Launch& launch, std::uint64_t first);

}  // namespace lab::sim
