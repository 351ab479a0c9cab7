// Holds a call's counters to a budget.
#pragma once

#include "course/findings.hpp"
#include "course/workload.hpp"

namespace lab::cases {

// Sums up the running row with the figure, and fails it unless that is within the budget. The
// figure is that timed call's count times `scale`, and `unit` follows it: "bank conflicts per 32
// elements".
void require_within(const course::Budget& budget, const Workload& workload, std::size_t which_timed,
                    double scale, const std::string& unit);

const Launch& largest_launch(const Call& call);

}  // namespace lab::cases
