// Estimates of time, in microseconds. docs/performance.md has the model.
#pragma once

#include <cstddef>

#include "protocol/profile.hpp"
#include "timing/demand.hpp"

namespace lab::timing {

struct Estimate {
  double us = 0;
  protocol::Limits limits{};
};

Estimate estimate_launch(const Shape& shape, const Usage& total, const protocol::CardModel& card);
protocol::Limit limit_of(Resource resource);

double estimate_device_copy(std::size_t bytes_moved, const protocol::CardModel& card);
double estimate_host_copy(std::size_t bytes, bool pinned, const protocol::CardModel& card);
// Unless it is direct, it goes by way of the host.
double estimate_peer_copy(std::size_t bytes, bool direct, const protocol::CardModel& card);

}  // namespace lab::timing
