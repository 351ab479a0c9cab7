#pragma once

#include "analyses/counters.hpp"
#include "protocol/launch.hpp"
#include "runtime/request.hpp"
#include "timing/monitor.hpp"

namespace lab::runtime {

// What the lab is told of a launch that has just ended.
protocol::Launch summary_of(const sim::Launch& launch, const analyses::Counters& counters,
                            const timing::Monitor& monitor, const Request& request);

}  // namespace lab::runtime
