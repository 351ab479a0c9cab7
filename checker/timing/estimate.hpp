#pragma once

#include <cstddef>

#include "protocol/counters.hpp"
#include "simulator/observer.hpp"

namespace lab::timing {

// Estimates of time on an H100, in microseconds. docs/simulator.md has the model.
// `magnify` asks about a launch with that many times the blocks and the work.
double estimate_launch(const sim::Launch& launch, protocol::Counts counts, double magnify);
double estimate_device_copy(std::size_t bytes_moved);
double estimate_host_copy(std::size_t bytes, bool pinned);
double estimate_peer_copy(std::size_t bytes, bool direct);  // Or else by way of the host.

inline constexpr double host_wait_us = 6;  // From the card finishing to its next work starting.
inline constexpr double allocation_us = 30;
// The host's own time in a call. The card works meanwhile, so only clocks and timelines show it.
inline constexpr double call_us = 0.25;
inline constexpr double launch_call_us = 3;
inline constexpr double graph_launch_call_us = 2.5;  // Whatever the number of nodes.
inline constexpr double graph_node_saving_us = 2;    // A node starts sooner than a stream's work.

}  // namespace lab::timing
