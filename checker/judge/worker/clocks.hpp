// The worker stands in for the C library's clocks, which would otherwise time the simulator.
#pragma once

#include "protocol/control.hpp"

namespace lab::worker {

void serve_clocks(protocol::ClockFunction* simulated);  // To the calling thread.

}  // namespace lab::worker
