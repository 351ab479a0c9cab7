// What the lessons about uneven work share.
#pragma once

#include <fmt/format.h>

#include "course/findings.hpp"
#include "support/text.hpp"

namespace lab::course::balance {

// No counter shows how the work is shared out, but the wait for the slowest warps does.
inline void require_even(const judge::Call& call, double most_us, const std::string& input,
                         const std::string& advice) {
  const auto wait_us = [](const judge::Launch& launch) {
    return launch.limits.at(std::size_t(protocol::Limit::latency));
  };
  const auto slowest = std::ranges::max_element(call.launches, {}, wait_us);
  if (slowest == call.launches.end() || wait_us(*slowest) <= most_us) return;
  fail({.kind = "technique",
        .title = "uneven work",
        .message = fmt::format("With {}, this launch waits {} µs for its slowest warps, by the "
                               "lab's estimate; the budget is {}.",
                               input, support::grouped(std::uint64_t(wait_us(*slowest))), most_us),
        .advice = "A few warps have far too much to do. " + advice,
        .locations = cases::line_of(slowest->site)});
}

}  // namespace lab::course::balance
