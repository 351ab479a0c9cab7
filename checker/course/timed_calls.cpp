#include "course/timed_calls.hpp"

#include "judge/timing.hpp"
#include "support/text.hpp"

namespace lab::cases {
namespace {

using Simulated = TimedCalls::Simulated;

Simulated simulate(const Workload& workload, const Problem& problem) {
  std::vector<Call> calls;
  Profile profile = estimate(workload, problem, grading().learner(), workload.function,
                             [&](const Call& call) { calls.push_back(call); });
  return {std::move(profile), std::move(calls)};
}

// Where n says all about a call, one of about the affordable size may have been made already.
double fastest_known_us(const Problem& affordable) {
  double fastest = INFINITY;
  if (affordable.label != size_label(affordable.size) || !affordable.settings.empty() ||
      grading().has_faults())
    return fastest;
  for (const Call& call : grading().calls())
    if (call.size > affordable.size / 10 * 9 && call.estimated_us > 0)
      fastest = std::min(fastest, call.estimated_us);
  return fastest;
}

// The job that tries one timed size, and first the affordable one if need be: code that is too slow
// even there might never end at the timed size.
auto job_for(const Workload& workload, std::function<double()> solution_us) {
  const course::Rules& rules = grading().rules();
  return [workload, solution_us = std::move(solution_us),
          margin = margin_for_estimates(rules.margin, rules.estimate_margin),
          known_us = fastest_known_us(workload.affordable), had_faults = grading().has_faults()] {
    const auto is_slow = [&](double us) { return std::isinf(us) || us > margin * solution_us(); };
    const auto is_faulty = [](const Call& call) { return !call.faults.empty(); };
    std::vector<Simulated> made;
    if (workload.samples && is_slow(known_us)) {
      auto& [small, calls] = made.emplace_back(simulate(workload, workload.affordable));
      small.is_stand_in = had_faults || small.wrong || is_faulty(small.call) ||
                          std::ranges::any_of(calls, is_faulty) || is_slow(small.call.estimated_us);
      if (small.is_stand_in) return made;
    }
    made.push_back(simulate(workload, workload.timed));
    return made;
  };
}

Profile kept(const std::vector<Simulated>& made) {
  for (const auto& [profile, calls] : made) {
    for (const Call& call : calls) grading().record(call);
    grading().record(profile.call);
    settle(profile.problem, profile);
  }
  return made.back().profile;
}

const std::vector<Profile>& profiles_from(
    const Workload& workload, const std::function<std::vector<Simulated>(std::size_t)>& make) {
  return grading().shared<std::vector<Profile>>([&] {
    std::vector<Profile> profiles;
    for (std::size_t i = 0; i <= workload.also_timed.size(); ++i) profiles.push_back(kept(make(i)));
    const Problem& shown = profiles[0].is_stand_in ? profiles[0].problem : workload.timed;
    grading().show_launches(profiles[0].call,
                            shown.shape.empty() ? "n = " + grouped(shown.size) : shown.sides());
    return profiles;
  });
}

}  // namespace

TimedCalls::TimedCalls(Workload workload, course::HeadStart& cores)
    : workload_(std::move(workload)), cores_(cores) {
  for (const Workload& each : workload_.for_each_timed())
    jobs_.push_back(cores.add(job_for(each, solution_time(workload_, jobs_.size()))));
}

const std::vector<Profile>& TimedCalls::profiles() {
  return profiles_from(workload_, [this](std::size_t i) { return cores_.wait_for(jobs_[i]); });
}

const std::vector<Profile>& profiles_of(const Workload& workload) {
  return profiles_from(workload, [&](std::size_t i) {
    return job_for(workload.for_each_timed()[i], solution_time(workload, i))();
  });
}

}  // namespace lab::cases
