// A workload on the simulator: its answers, its counters and its estimate.
#include "common/workload.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>

#include "judge/text.hpp"
#include "judge/timing.hpp"

namespace lab::cases {
namespace {

constexpr double most_bytes_in_full = 160e6;

Call warm_call(Trial& trial, const Workload& workload, const Function& function, double magnify) {
  const CallOptions how{.in_time_order = workload.on_host, .magnify = magnify, .provisional = true};
  Call call = trial.call(function, how);
  if (call.kept.empty() || !call.faults.empty()) return call;
  return trial.call(function, how);  // The first call had things to set up.
}

std::optional<Profile> sampled(Worker& worker, const Workload& workload, const Problem& problem,
                               const Function& function) {
  const auto trial = problem.make(worker, nullptr);
  const Call call = warm_call(*trial, workload, function, 1);
  if (!call.faults.empty())
    return Profile{{call, call.finished ? std::nullopt : std::optional(no_answer(call.size))},
                   problem};
  if (call.finished && trial->is_believable(call)) return Profile{{call, {}}, problem};
  return std::nullopt;
}

Profile in_full(Worker& worker, const Workload& workload, const Problem& problem,
                const Function& function, double magnify) {
  const auto trial = problem.make(worker, nullptr);
  const Call call = warm_call(*trial, workload, function, magnify);
  return {{call, trial->verify(call)}, problem};
}

Worker worker_for(const Program& program, Worker::Target target) {
  if (&program == &grading().learner()) return grading().run_learner(target);
  return {program, target, [](const Call&) {}};
}

const std::shared_future<Counters>& solution_future(const Workload& workload) {
  const auto work_out = [workload](Worker& worker) {
    const std::optional<Profile> profile =
        workload.samples ? sampled(worker, workload, workload.timed, workload.function)
                         : in_full(worker, workload, workload.affordable, workload.function,
                                   workload.timed.work() / workload.affordable.work());
    if (!profile || profile->wrong || !profile->call.faults.empty())
      throw CannotJudge("The lesson's own solution does not work.");
    return Counters{{"estimated_us", profile->call.estimated_us}};
  };
  return grading().shared<std::shared_future<Counters>>([&] {
    return std::async(std::launch::async, &Grading::solution_figures, &grading(), work_out,
                      workload.samples ? Worker::sampler : Worker::simulator);
  });
}

double solution_us(const Workload& workload) {
  return solution_future(workload).get().at("estimated_us");
}

// Fails the answers row if the attempt is wrong.
void settle(const Problem& problem, const Attempt& attempt) {
  // A finding gives only n, which does not tell a matrix's shape.
  if ((attempt.wrong || !attempt.call.faults.empty()) &&
      problem.label != size_label(problem.size)) {
    std::string& shape = grading().shape_of(problem.size);
    if (shape.empty() || attempt.wrong) shape = problem.label;
  }
  if (attempt.wrong) fail(Row::answers, *attempt.wrong);
}

Profile kept(Profile profile) {
  grading().record(profile.call);
  settle(profile.problem, profile);
  return profile;
}

Profile profile_learner(const Workload& workload) {
  const Program& learner = grading().learner();
  if (workload.samples) {
    // Code that is too slow even here might never end at the timed size.
    Profile small = kept(estimate(workload, workload.affordable, learner, workload.function));
    small.is_stand_in = grading().has_faults() ||
                        small.call.estimated_us > estimated_allowance * solution_us(workload);
    if (small.is_stand_in) return small;
  }
  return kept(estimate(workload, workload.timed, learner, workload.function));
}

void try_again(const Workload& workload, const Problem& problem) {
  Worker worker = grading().run_learner(Worker::simulator);
  const auto trial = problem.make(worker, nullptr);
  const auto attempt = [&](const CallOptions& how, const char* what, const char* advice) {
    Attempt made = trial->attempt(workload.function, how);
    if (what && made.wrong && made.wrong->kind == "wrong-answer" && made.call.faults.empty()) {
      made.wrong->message = what;
      made.wrong->advice = advice;
    }
    settle(problem, made);
    trial->change_input();
    return made.call;
  };
  attempt({}, nullptr, nullptr);
  require_no_leak(
      attempt(
          {},
          "The first call is right, and the next, with new numbers in the same buffers, is wrong.",
          "Something outlives a call: a `static` or `__device__` variable, or a buffer that is "
          "kept. Set it anew each time."),
      "Free it before returning, or keep it for the next call to use.");
  for (const bool overtaking : {false, true})
    attempt({.contrary = true, .overtaking = overtaking},
            "This is right when the blocks run one after another, and wrong in another order.",
            "A GPU may run blocks in any order, and stop one at any point. A block cannot assume "
            "that an earlier one has finished, or has even begun.");
}

}  // namespace

std::string size_label(std::size_t n) {
  return n >= 1024 && std::has_single_bit(n) ? fmt::format("2^{}", std::countr_zero(n))
                                             : grouped(n);
}

void try_problems(const Workload& workload, const std::vector<Problem>& problems,
                  const std::vector<Problem>& again) {
  if (auto finding = grading().learner().why_missing(workload.function)) fail(*finding);
  Worker worker = grading().run_learner(Worker::simulator);
  for (const Problem& problem : problems) {
    settle(problem, problem.make(worker, nullptr)->attempt(workload.function, {}));
  }
  std::size_t sizes = problems.size();
  if (!grading().has_faults()) solution_future(workload);  // On another core.
  for (const Problem& problem : again) {
    if (grading().has_faults()) break;
    try_again(workload, problem);
    ++sizes;
  }
  if (!grading().has_faults()) profile_of(workload);
  grading().summarise(fmt::format("{} sizes", sizes));
}

Profile estimate(const Workload& workload, const Problem& problem, const Program& program,
                 const Function& function) {
  const bool is_affordable = problem.work() <= workload.affordable.work();
  if (workload.samples && !is_affordable) {
    Worker worker = worker_for(program, Worker::sampler);
    if (auto profile = sampled(worker, workload, problem, function)) return *profile;
  }
  // A sample that is not believed may mean that work is left out, which only a whole run can tell.
  const bool is_whole = is_affordable || (workload.samples && problem.flops == 0 &&
                                          problem.bytes() <= most_bytes_in_full);
  const Problem& simulated = is_whole ? problem : workload.affordable;
  Worker worker = worker_for(program, Worker::simulator);
  return in_full(worker, workload, simulated, function, problem.work() / simulated.work());
}

const Profile& profile_of(const Workload& workload) {
  return grading().shared<Profile>([&] {
    Profile profile = profile_learner(workload);
    grading().show_launches(profile.call);
    return profile;
  });
}

void require_within(const Workload& workload, const Limit& limit) {
  const Profile& profile = profile_of(workload);
  double total = 0;
  for (const Launch& launch : profile.call.launches)
    total += sum_in(launch.counters, limit.counters);
  const double found = total * limit.per / profile.problem.work();
  const std::string figure =
      fmt::format("{:.{}f} {}", found, found < 10 && found > 0.05 ? 1 : 0, limit.unit);
  grading().summarise(fmt::format("{} (at most {})", figure, limit.most));
  if (found > limit.most)
    fail({"technique", limit.title,
          fmt::format("Your code has {}; the budget is {}.", figure, limit.most), limit.advice,
          costliest_line(profile.call, limit.counters)});
}

void judge_time(const Workload& workload, const std::string& advice) {
  const Call& call = profile_of(workload).call;
  Finding if_slow{"too-slow", "too slow", {}, advice};
  if (!call.launches.empty())
    if_slow.locations =
        line_of(std::ranges::max_element(call.launches, {}, &Launch::estimated_us)->site);
  judge_time([&](std::size_t) { return workload; }, profile_of(workload), solution_us(workload),
             if_slow);
}

// Every call was watched, and try_problems() has looked for leaks.
TEST_SUITE("faults/workload") {
  TEST_CASE("no call had a fault") {
    grading().summarise("no race, stray access, unset value or misused barrier");
  }
}

}  // namespace lab::cases
