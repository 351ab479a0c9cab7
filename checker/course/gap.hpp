// Why an answer is slower than the solution, by the limits of both.
#pragma once

#include "course/workload.hpp"

namespace lab::cases {

// What a call adds to a solution's figures, so that answers can be compared with it.
Counters limits_of(const Call& call);

// The message and the lines say which limit explains the gap, and the advice what to change.
// The lesson's own advice comes last.
Finding too_slow(const Profile& profile, const Counters& solution, const std::string& advice);
// For a failure of technique, which has its own advice.
void add_gap(Finding& finding, const Workload& workload, std::size_t which_timed);

}  // namespace lab::cases
