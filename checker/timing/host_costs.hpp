// What the runtime's calls cost, in microseconds.
#pragma once

namespace lab::timing {

inline constexpr double host_wait_us = 6;  // From the card finishing to its next work starting.
inline constexpr double allocation_us = 30;
// The host's own time in a call. The card works meanwhile, so only clocks and timelines show it.
inline constexpr double call_us = 0.25;
inline constexpr double launch_call_us = 3;
inline constexpr double graph_launch_call_us = 2.5;  // Whatever the number of nodes.
inline constexpr double graph_node_saving_us = 2;    // A node starts sooner than a stream's work.

}  // namespace lab::timing
