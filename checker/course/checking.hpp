// What the cases of a description share while one file is graded.
#pragma once

#include "course/described_trial.hpp"
#include "course/workload.hpp"

namespace lab::course {

struct Checked {
  std::set<std::string> used_whole;                // Buffers whose every element is read, or owed.
  std::vector<std::pair<Shape, Site>> host_reads;  // Of more than the answer.
  std::optional<Call> leak;
};
Checked& checked(const Description& lesson);

Problem problem_for(const Shape& shape, Mix mix = Mix::plain);
Workload workload_for(const Description& lesson, std::size_t free_bytes = SIZE_MAX);
bool is_timed(const Description& lesson);  // Or has budgets: it has a profile.

// answers.cpp. Fails the answers row, at the shortest length above `good` that goes wrong too.
[[noreturn]] void fail_at_shortest(const Shape& shape, Mix mix, std::optional<std::size_t> good,
                                   const Attempt& attempt);

// repeats.cpp. Fails the answers row if the order of blocks or warps changes a bit of the answer.
void require_same_bits(const Description& lesson);

// technique.cpp. Whether the answer depends on what the host reads back from the device.
bool host_has_a_hand(const Shape& shape);

}  // namespace lab::course
