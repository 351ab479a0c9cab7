// A workload on the simulator: its answers, its counters and its estimate.
#include "course/workload.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>

#include "course/budgets.hpp"
#include "course/gap.hpp"
#include "judge/timing.hpp"
#include "support/text.hpp"

namespace lab::cases {
namespace {

Call warm_call(Trial& trial, const Workload& workload, const Function& function, double magnify,
               bool hurried = false) {
  const CallOptions how{.in_time_order = workload.on_host || workload.times_host,
                        .magnify = magnify,
                        .provisional = true,
                        .hurried = hurried};
  Call call = trial.call(function, how);
  if ((call.kept.empty() && !workload.times_host) || !call.faults.empty()) return call;
  return trial.call(function, how);  // The first call had things to set up.
}

// Nothing, if the sample is not believed.
std::optional<Profile> sampled(Trial& trial, const Workload& workload, const Problem& problem,
                               const Function& function) {
  // The sampler runs a cheap launch whole, which writes of single bytes could make too large.
  const Call call =
      warm_call(trial, workload, function, 1, problem.writes_bytes && !problem.can_be_simulated());
  if (has_doubtful_fault(call)) return std::nullopt;
  if (!call.faults.empty())
    return Profile{{call, call.finished ? std::nullopt : std::optional(no_answer(call.size))},
                   problem};
  if (!call.finished) return std::nullopt;
  if (auto wrong = trial.verify_sample(call)) return Profile{{call, wrong}, problem};
  return trial.is_believable(call) ? std::optional(Profile{{call, {}}, problem}) : std::nullopt;
}

Profile in_full(Trial& trial, const Workload& workload, const Problem& problem,
                const Function& function, double magnify) {
  const Call call = warm_call(trial, workload, function, magnify);
  return {{call, trial.verify(call)}, problem};
}

std::string prefix_for(std::size_t which_timed) {
  return which_timed == 0 ? "" : fmt::format("{}:", which_timed + 1);
}

Counters work_out_figures(const Workload& workload) {
  Counters figures;
  std::size_t which = 0;
  for (const Workload& each : workload.for_each_timed()) {
    const Profile profile = estimate(each, each.timed, grading().solution(), each.function);
    const Call& call = profile.call;
    if (profile.wrong || !call.faults.empty()) {
      const Finding why = call.faults.empty() ? profile.wrong.value_or(Finding{}) : call.faults[0];
      throw CannotJudge(fmt::format("The lesson's own solution fails at {}, with {}. {}",
                                    profile.problem.label, why.title, why.message));
    }
    const std::string prefix = prefix_for(which++);
    figures[prefix + "estimated_us"] = call.estimated_us;
    for (const auto& [name, us] : limits_of(call)) figures[prefix + name] = us;
    for (const Launch& launch : call.launches)
      for (const auto& [name, count] : launch.counters)
        figures[prefix + name] += count * each.timed.work() / profile.problem.work();
  }
  return figures;
}

const std::shared_future<Counters>& solution_future(const Workload& workload) {
  return grading().shared<std::shared_future<Counters>>([&] {
    return std::async(std::launch::async, [workload, &current = grading()] {
      course::adopt(current);
      std::string key = workload.function.name;
      for (const Workload& each : workload.for_each_timed())
        key += fmt::format(" {} {} {}", each.timed.label, each.timed.shape, each.timed.settings);
      return current.solution_figures([&] { return work_out_figures(workload); }, key);
    });
  });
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

std::vector<Workload> Workload::for_each_timed() const {
  std::vector<Workload> all(also_timed.size() + 1, *this);
  for (std::size_t i = 0; i < also_timed.size(); ++i)
    std::tie(all[i + 1].timed, all[i + 1].affordable) = also_timed[i];
  return all;
}

void settle(const Problem& problem, const Attempt& attempt) {
  const auto note = [&](std::string& kept, const std::string& text) {
    if (kept.empty() || attempt.wrong) kept = text;
  };
  // A finding gives only n, which does not tell a matrix's shape.
  if (attempt.wrong || !attempt.call.faults.empty()) {
    if (!problem.shape.empty())
      note(grading().sides_of(problem.size), problem.shape);
    else if (problem.label != size_label(problem.size))
      note(grading().shape_of(problem.size), problem.label);
    if (!problem.settings.empty()) note(grading().arguments_of(problem.size), problem.settings);
  }
  if (!attempt.wrong) return;
  grading().keep_overflows_of(attempt.call);
  fail(Row::answers, *attempt.wrong);
}

bool has_doubtful_fault(const Call& sampled) {
  return sampled.missed_results && sampled.early_faults == 0 &&
         std::ranges::any_of(sampled.faults, [](const Finding& fault) {
           return fault.title != "a launch that failed";
         });
}

Profile estimate(const Workload& workload, const Problem& problem, const Program& program,
                 const Function& function, const Worker::Listener& listener) {
  const bool is_learners = &program == &grading().learner();
  const auto worker_for = [&](Worker::Target target) -> Worker {
    if (!is_learners) return {program, target, [](const Call&) {}};
    return listener ? grading().run_learner(target, listener) : grading().run_learner(target);
  };
  const bool is_affordable = problem.work() <= workload.affordable.work();
  bool may_remember = false;
  if (workload.samples && !is_affordable) {
    Worker worker = worker_for(Worker::sampler);
    const auto trial = problem.make(worker, nullptr);
    auto profile = sampled(*trial, workload, problem, function);
    if (profile && !profile->wrong && profile->call.faults.empty() && is_learners &&
        trial->renew()) {
      profile = sampled(*trial, workload, problem, function);
      may_remember = true;
    }
    if (profile) return *profile;
  }
  // A sample that is not believed may mean that work is left out, which only a whole run can tell.
  const bool is_whole =
      is_affordable || (workload.samples && problem.flops == 0 && problem.can_be_simulated());
  const Problem& simulated = is_whole ? problem : workload.affordable;
  const double magnify = problem.work() / simulated.work();
  Worker worker = worker_for(Worker::simulator);
  const auto trial = simulated.make(worker, nullptr);
  Profile profile = in_full(*trial, workload, simulated, function, magnify);
  if (profile.wrong || !may_remember || !trial->renew()) return profile;
  return in_full(*trial, workload, simulated, function, magnify);
}

void start_on_solution(const Workload& workload) { solution_future(workload); }

std::function<double()> solution_time(const Workload& workload, std::size_t which_timed) {
  return [figures = solution_future(workload), which_timed] {
    return figures.get().at(prefix_for(which_timed) + "estimated_us");
  };
}

Counters solution_figures(const Workload& workload, std::size_t which_timed) {
  const std::string prefix = prefix_for(which_timed);
  Counters figures;
  for (const auto& [name, figure] : solution_future(workload).get())
    if (name.starts_with(prefix)) figures[name.substr(prefix.size())] = figure;
  return figures;
}

void require_within(const Workload& workload, const Limit& limit) {
  const Profile& profile = profile_of(workload);
  require_within({.counters = limit.counters,
                  .most = limit.most,
                  .title = limit.title,
                  .advice = limit.advice},
                 profile.call, limit.per / profile.problem.work(), limit.unit,
                 [&](Finding& finding) { add_gap(finding, workload, 0); });
}

void judge_time(const Workload& workload, const std::string& advice) {
  const Profile& profile = profile_of(workload);
  const Counters solution = solution_figures(workload);
  judge_time([&](std::size_t) { return workload; }, profile, solution.at("estimated_us"),
             too_slow(profile, solution, advice));
}

Finding too_slow(const Call& call, const std::string& advice) {
  Finding finding{.kind = "too-slow", .title = "too slow", .message = {}, .advice = advice};
  if (!call.launches.empty())
    finding.locations =
        line_of(std::ranges::max_element(call.launches, {}, &Launch::estimated_us)->site);
  return finding;
}

// A call's faults reach the verdict by themselves, and try_problems() looks for leaks. With no
// call, though, the row would pass unchecked.
TEST_SUITE("faults/workload") {
  TEST_CASE("some call was watched for faults") {
    if (grading().calls().empty())
      throw CannotJudge("The suite faults/workload must follow one that calls the learner's code.");
    grading().summarise("no race, stray access, unset value or misused barrier");
  }
}

}  // namespace lab::cases
