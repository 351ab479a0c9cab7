// Runs each entrant over a workload's sweep of sizes, for ./lab bench.
#include <fmt/format.h>

#include "course/contest.hpp"
#include "course/grading/bench.hpp"
#include "judge/timing.hpp"

namespace lab::cases {
namespace {

using course::Bench;
using course::BenchOptions;

constexpr std::size_t warm_ups = 2;
constexpr double longest_us = 100'000;  // A longer kernel could freeze a display.
constexpr double most_estimated_bytes = 600e6;

class Benchmark {
 public:
  Benchmark(Bench& bench, const Workload& workload)
      : sweep_(bench.sweep), options_(bench.options), workload_(workload) {
    for (const Bench::Entry& entry : bench.entries) {
      const Program* program = entry.program ? &*entry.program : nullptr;
      const auto enter = [&](const std::string& name, const Function& function, bool answers) {
        sweep_.entrants.push_back({entry.role, name, entry.why_absent, entry.is_wrong});
        runners_.push_back({program, function, answers});
      };
      if (entry.role != Sweep::peer)
        enter(Sweep::role_names[entry.role], workload.function, entry.role != Sweep::starter);
      else
        for (const Peer& peer : workload.peers) enter(peer.name, peer.function, peer.answers);
    }
  }

  void run() {
    for (const Problem& problem : workload_.sweep) {
      if (problem.size < options_.smallest || problem.size > options_.largest || present().empty())
        continue;
      if (!measured_ && problem.bytes() > most_estimated_bytes) continue;
      options_.announce(problem.label);
      Sweep::Point point{problem.label, problem.series,
                         std::vector<std::optional<Timing>>(runners_.size())};
      if (!measured_)
        estimate_all(problem, point);
      else
        grading().with_card([&](const Card& card) {
          while (!present().empty() && !measure_all(card, problem, point)) {
          }
        });
      if (measured_ && !grading().card()) throw CannotJudge("The GPU stopped working.");
      keep(std::move(point));
    }
  }

 private:
  std::vector<std::size_t> present() const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < runners_.size(); ++i)
      if (runners_[i].program) indices.push_back(i);
    return indices;
  }

  void drop(std::size_t i, const std::string& why, bool is_wrong) {
    runners_[i].program = nullptr;
    sweep_.entrants[i].why_absent = why;
    sweep_.entrants[i].is_wrong = is_wrong;
  }

  void drop(std::size_t i, const Problem& problem, const Finding& why) {
    drop(i,
         fmt::format("{} at {}. {}", why.title, problem.label,
                     why.kind == "wrong-answer" ? "" : why.message),
         runners_[i].answers);
  }

  void estimate_all(const Problem& problem, Sweep::Point& point) {
    for (const std::size_t i : present()) {
      const Runner& runner = runners_[i];
      const Profile profile = estimate(workload_, problem, *runner.program, runner.function);
      const Call& call = profile.call;
      if (!call.faults.empty() && (runner.answers || !call.finished))
        drop(i, problem, call.faults[0]);
      else if (profile.wrong && runner.answers)
        drop(i, problem, *profile.wrong);
      else
        point.times[i].emplace(timing_for(workload_, problem, std::nullopt)).us = call.estimated_us;
    }
  }

  // False if an entrant had to be dropped, which may have cost the others their worker.
  bool measure_all(const Card& card, const Problem& problem, Sweep::Point& point) {
    Worker worker(*runners_[present()[0]].program, Worker::card, [](const Call&) {});
    if (!fits(problem, worker.free_bytes())) return true;
    Contest contest(worker, workload_, problem);
    for (const std::size_t i : present()) {
      if (const auto wrong = contest.attempt(runners_[i])) {
        drop(i, problem, *wrong);
        return false;
      }
    }
    Samples samples;
    // Work on a stream of its own shows as a wrong answer, until all are timed with a wait.
    auto culprit = take_turns(contest, false, samples);
    if (culprit && worker.usable()) culprit = take_turns(contest, true, samples);
    if (culprit) {
      drop(*culprit, problem, {"wrong-answer", "no right answer while it is timed", {}, {}});
      return false;
    }
    for (auto& [i, taken] : samples) {
      Timing& timing = point.times[i].emplace(timing_for(workload_, problem, card));
      timing.estimated = false;
      timing.us = quantile(taken, 0.5);
      timing.samples = std::move(taken);
    }
    return true;
  }

  using Samples = std::map<std::size_t, std::vector<double>>;

  // Returns the entrant that gave no sample, if one did not.
  std::optional<std::size_t> take_turns(Contest& contest, bool wait_for_all, Samples& samples) {
    samples.clear();
    const std::size_t discarded = std::min(warm_ups, options_.samples - 1);
    for (std::size_t turn = 0; turn < discarded + options_.samples; ++turn) {
      for (const std::size_t i : present()) {
        const std::optional<double> us = contest.take(runners_[i], {.wait_for_all = wait_for_all});
        if (!us) return i;
        if (turn >= discarded) samples[i].push_back(*us);
      }
    }
    return std::nullopt;
  }

  void keep(Sweep::Point point) {
    for (const std::size_t i : present())
      if (const std::optional<Timing>& time = point.times[i]; time && time->us > longest_us)
        drop(i, fmt::format("too slow to try beyond {}.", point.label), false);
    if (std::ranges::any_of(point.times, &std::optional<Timing>::has_value))
      sweep_.points.push_back(std::move(point));
  }

  bool measured_ = grading().card().has_value();
  Sweep& sweep_;
  const BenchOptions& options_;
  const Workload& workload_;
  std::vector<Runner> runners_;  // One for each entrant. An absent one has no program.
};

}  // namespace

void run_benchmark(const Workload& workload) {
  Benchmark(*grading().shared<Bench*>([]() -> Bench* {
    throw CannotJudge("A benchmark's suite is not one of a lesson's `suites`.");
  }),
            workload)
      .run();
}

}  // namespace lab::cases
