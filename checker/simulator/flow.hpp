#pragma once

#include "simulator/program.hpp"

namespace lab::sim {

// Fills in what each op needs to know about the ops around it: `rejoin` and `has_barrier`. It also
// narrows some loads.
void analyse_flow(Program& program);

}  // namespace lab::sim
