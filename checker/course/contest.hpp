// Programs taking turns at one problem on a real card.
#pragma once

#include "course/workload.hpp"

namespace lab::cases {

// With all but the times filled in. Without a card, it is the simulated one's.
Timing timing_for(const Workload& workload, const Problem& problem,
                  const std::optional<Card>& card);
bool fits(const Problem& problem, std::size_t free_bytes);

struct Runner {
  const Program* program;
  Function function;
  bool answers = true;  // Otherwise its output is not checked.
};

class Contest {
 public:
  Contest(Worker& worker, const Workload& workload, const Problem& problem)
      : worker_(worker), workload_(workload), problem_(problem) {}

  std::optional<Finding> attempt(const Runner& runner);  // Checks the whole answer.
  // The input changes a little for each sample. Nothing, if the part of the answer that shows the
  // change is wrong when the clock stops, or the worker is lost. `how` says how the span ends.
  std::optional<double> take(const Runner& runner, TimedCall how);
  Trial& trial_for(const Runner& runner);

 private:
  Worker& worker_;
  const Workload& workload_;
  const Problem& problem_;
  std::map<const Program*, std::unique_ptr<Trial>> trials_;
};

}  // namespace lab::cases
