// The learner's calls at the sizes where a lesson is timed.
#pragma once

#include "course/head_start.hpp"
#include "course/workload.hpp"

namespace lab::cases {

// They start on other cores, and reach the verdict only when they are asked for.
class TimedCalls {
 public:
  struct Simulated {
    Profile profile;
    std::vector<Call> calls;
  };

  TimedCalls(Workload workload, course::HeadStart& cores);
  const std::vector<Profile>& profiles();  // From then on, profiles_of() gives the same.

 private:
  Workload workload_;
  course::HeadStart& cores_;
  std::vector<course::HeadStart::Job<std::vector<Simulated>>> jobs_;
};

}  // namespace lab::cases
