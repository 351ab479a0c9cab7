// How the host waits for a card's work, or asks about it.
#pragma once

#include "runtime/api.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {

// It need not be the current one.
inline void check_not_failed(const Device& device) {
  if (device.sticky_error != cudaSuccess) throw ErrorCode{device.sticky_error};
}

inline void require_ready(Device& device, const std::vector<Ticket>& ends) {
  device.process.take_turn(HostThreads::wait);
  if (!std::ranges::all_of(ends, [&](const Ticket& end) { return device.queue.poll(end); }))
    throw ErrorCode{cudaErrorNotReady};
  check_not_failed(device);
}

inline void synchronize(Device& device, const std::vector<Ticket>& ends) {
  const double before = device.process.request().busy_us;
  device.wait(ends);
  if (device.process.request().busy_us > before) device.spend(timing::host_wait_us);
  for (const auto& [handle, pool] : Pool::held())
    if (pool->device == device.ordinal) pool->usage.trim(pool->release_threshold);
  check_not_failed(device);
}

}  // namespace lab::runtime
