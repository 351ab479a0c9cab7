// For lessons about speed. One description serves their answers, counters, time and benchmark.
#pragma once

#include <memory>

#include "course/trial.hpp"

namespace lab::cases {

struct Problem {
  // The program is the one that will be called; null is the worker's own.
  using Make = std::function<std::unique_ptr<Trial>(Worker&, const Program*)>;

  std::size_t size = 0;  // The n of a finding.
  std::string label;     // "4096 × 4096"
  double bytes_read = 0;
  double bytes_written = 0;
  Make make;
  double flops = 0;           // If arithmetic is the limit.
  std::string series = {};    // The kind of input, where a benchmark has several.
  std::string shape = {};     // What n stands for, if the label does not say.
  std::string settings = {};  // "radius = 3"
  double units = 0;           // Of work, which a budget is for.

  bool writes_bytes = false;  // Or anything else narrower than a word.
  bool reads_16_bit_floats = false;

  // Within the worker's limit on memory. The race detector may keep 48 bytes for each word that is
  // written, or for each byte.
  bool can_be_simulated() const {
    return bytes() <= 300e6 && bytes_written * (writes_bytes ? 48 : 12) <= 1.3e9;
  }
  std::string sides() const { return shape.substr(0, shape.find(" (")); }  // Without their names.
  double bytes() const { return bytes_read + bytes_written; }
  double work() const { return flops > 0 ? flops : bytes(); }
};

// A function in the lesson's `peer` file.
struct Peer {
  std::string name;
  Function function;
  bool answers = true;  // Otherwise it is a yardstick, such as a copy, and is not checked.
};

struct Workload {
  Function function;
  Problem timed;
  Problem awkward;     // Large, to try on a card.
  Problem affordable;  // The largest that is simulated in full.
  std::vector<Problem> sweep = {};
  std::vector<Peer> peers = {};
  bool samples = true;   // Otherwise the figures of `affordable` are magnified.
  bool on_host = false;  // Each program allocates its own input and output there.
  std::vector<std::pair<Problem, Problem>> also_timed = {};  // Each with its `affordable`.
  bool times_host = false;  // The card is not held back while the host queues the work.

  std::vector<Workload> for_each_timed() const;
};

std::string size_label(std::size_t n);  // "2^20" or "1,000,003"

// Answers: each problem once, smallest first; then `again` with changed inputs, and with its
// blocks in other orders.
void try_problems(const Workload& workload, const std::vector<Problem>& problems,
                  const std::vector<Problem>& again);

// Says which shape and settings a finding is about, and fails the answers row if the attempt is
// wrong.
void settle(const Problem& problem, const Attempt& attempt);
// Whether a fault may only come of reading what a block that was left out should have written.
bool has_doubtful_fault(const Call& sampled);

// A call whose estimate is for the problem that was asked about, and whose counters are for this.
struct Profile : Attempt {
  Problem problem;
  bool is_stand_in =
      false;  // Too slow to try at the size asked about, so the estimate is for this too.
};
// The learner's calls go to `listener`, or else to the verdict.
Profile estimate(const Workload& workload, const Problem& problem, const Program& program,
                 const Function& function, const Worker::Listener& listener = {});
const std::vector<Profile>& profiles_of(
    const Workload& workload);  // The learner's, where it is timed.
inline const Profile& profile_of(const Workload& workload) { return profiles_of(workload)[0]; }
void start_on_solution(const Workload& workload);  // On another core.
// Waits for the solution's estimate, on any thread.
std::function<double()> solution_time(const Workload& workload, std::size_t which_timed);
// "estimated_us" and each counter's total. An old handout has only some of them.
Counters solution_figures(const Workload& workload, std::size_t which_timed = 0);

// Fails the running row unless the counters' total, for each `per` of a problem's work(), is within
// `most`.
struct Limit {
  std::vector<std::string> counters;
  double per;
  double most;
  std::string title;
  std::string unit;  // "bank conflicts per 32 elements"
  std::string advice;
};
void require_within(const Workload& workload, const Limit& limit);

Finding too_slow(const Call& call, const std::string& advice);  // At its slowest launch.
// Sets the time row, from profile_of().
void judge_time(const Workload& workload, const std::string& advice);
// The same, for a lesson with estimates of its own. On a card, `fit` may choose a smaller workload.
using Fit = std::function<Workload(std::size_t free_bytes)>;
void judge_time(const Fit& fit, const Profile& profile, double solution_us, Finding if_slow);

void run_benchmark(const Workload& workload);  // For the suite that a lesson names as its `bench`.

}  // namespace lab::cases
