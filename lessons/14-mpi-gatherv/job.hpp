// One run of the learner's program under mpirun.
#pragma once

#include "common/cases.hpp"
#include "harness.hpp"

namespace lab::cases::lesson14 {

using namespace lab_harness;

struct Solved {
  Problem problem;
  std::vector<Outcome> by_rank;
};

struct Job {
  std::vector<Solved> problems;
  Finished finished;
};

// Runs the learner's code on problems with these numbers of rows.
Job run_job(unsigned ranks, const std::vector<int>& rows);

Site site_of(const Stack& stack, std::string label = {});

}  // namespace lab::cases::lesson14
