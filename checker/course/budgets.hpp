// Holds a call's counters to a budget.
#pragma once

#include "course/findings.hpp"

namespace lab::cases {

using Amend = std::function<void(Finding&)>;

// Sums up the running row with the figure, and fails it unless that is within the budget. The
// figure is the call's count times `scale`, and `unit` follows it: "bank conflicts per 32
// elements".
void require_within(
    const course::Budget& budget, const Call& call, double scale, const std::string& unit,
    const Amend& amend = [](Finding&) {});

const Launch& largest_launch(const Call& call);

}  // namespace lab::cases
