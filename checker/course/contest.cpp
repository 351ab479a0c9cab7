#include "course/contest.hpp"

#include <fmt/format.h>

#include "judge/timing.hpp"
#include "support/text.hpp"

namespace lab::cases {
namespace {

constexpr double hopeless_ratio = 20;  // A card is not kept busy for that long.
constexpr double spare_bytes = 400e6;  // For scratch space, and to evict the cache with.

// What the lesson would suspect of a wrong answer has been ruled out on the simulator.
void require_right(std::optional<Finding> wrong) {
  if (!wrong) return;
  if (wrong->kind == "wrong-answer") {
    wrong->message = "The simulator got the right answers, and the GPU does not.";
    wrong->advice =
        "Look for something that depends on the size, on the card, such as a grid sized from its "
        "multiprocessors, or on timing.";
  }
  fail(Row::answers, *wrong);
}

void time_on_card(const Card& card, const Fit& fit, const Call& profile, const Finding& if_slow) {
  Worker worker = grading().run_learner(Worker::card);
  const std::size_t room = worker.free_bytes();
  const Workload workload = fit(room);
  if (!fits(workload.timed, room - std::min(room, std::size_t(workload.awkward.bytes()))))
    throw CardUnusable("too little of its memory is free");
  const Runner learner{&grading().learner(), workload.function};
  const Runner solution{&grading().solution(), workload.function};
  require_right(Contest(worker, workload, workload.awkward).attempt(learner));
  Contest contest(worker, workload, workload.timed);
  require_right(contest.attempt(learner));

  // Work on a stream of its own escapes the default stream's clock, and shows as a wrong answer.
  Timing timing = timing_for(workload, workload.timed, card);
  for (const bool wait_for_all : {false, true}) {
    const auto take = [&](Contender who) {
      // Waiting for the answer, or fetching a sum to print, is no part of the work. So the
      // solution pays for it too.
      const bool waits = who == Contender::solution && profile.waited;
      const auto us = contest.take(
          who == Contender::learner ? learner : solution,
          {.wait_for_all = wait_for_all,
           .then_wait = waits,
           .then_read_back = waits && profile.host_read_bytes != 0 && !workload.on_host});
      if (us || !wait_for_all || !worker.usable()) return us;
      if (who == Contender::solution)
        throw CannotJudge("The lesson's own solution gives a wrong answer on this GPU.");
      require_right(Finding{
          "wrong-answer", "a wrong answer while it is timed", {}, {}, {}, workload.timed.size});
      return us;
    };
    if (!measure(timing, take)) continue;
    // The learner's was the last sample, so the outputs still hold its answer.
    Trial& trial = contest.trial_for(learner);
    require_right(trial.verify({}));
    require_right(trial.verify_inputs());
    grading().report(timing, if_slow);
    return;
  }
}

}  // namespace

Timing timing_for(const Workload& workload, const Problem& problem,
                  const std::optional<Card>& card) {
  const double peak = card ? card->peak_gb_per_s : simulated_peak_gb_per_s;
  const double float_peak = card ? card->peak_tflop_per_s : simulated_peak_tflop_per_s;
  // The tensor cores' peak depends on the type and the instruction, so none is given. A benchmark
  // keeps no calls, and goes by the inputs.
  const bool uses_tensor_cores =
      problem.reads_16_bit_floats || std::ranges::any_of(grading().calls(), [](const Call& call) {
        return call.total("matrix_instructions") > 0;
      });
  // The card does not say how fast its link to the host is.
  return {.size = problem.size,
          .bytes = problem.bytes(),
          .peak_gb_per_s = workload.on_host || workload.times_host ? 0 : peak,
          .bytes_written = problem.bytes_written,
          .flops = problem.flops,
          .peak_tflop_per_s = uses_tensor_cores ? 0 : float_peak,
          .shape = problem.sides()};
}

bool fits(const Problem& problem, std::size_t free_bytes) {
  return 1.1 * problem.bytes() + spare_bytes <= double(free_bytes);
}

Trial& Contest::trial_for(const Runner& runner) {
  const Program* owner = workload_.on_host ? runner.program : nullptr;
  std::unique_ptr<Trial>& trial = trials_[owner];
  if (!trial) trial = problem_.make(worker_, owner);
  return *trial;
}

std::optional<Finding> Contest::attempt(const Runner& runner) {
  const Attempt made = trial_for(runner).attempt(runner.function, {.program = runner.program});
  if (!made.call.faults.empty() && runner.program != &grading().learner())
    return made.call.faults[0];
  return runner.answers ? made.wrong : std::nullopt;
}

std::optional<double> Contest::take(const Runner& runner, TimedCall how) {
  Trial& trial = trial_for(runner);
  const Spot spot = trial.change_input(&how);
  how.contender = runner.program;
  how.helper = &grading().timing_helper();
  how.size = problem_.size;
  how.result = spot.word;
  how.frame = trial.frame();
  how.then_read_back &= !spot.word.on_host;
  how.wait_for_all |= workload_.on_host || workload_.times_host || spot.word.on_host;
  trial.poison_outputs();
  const std::optional<Sample> sample = worker_.time(runner.function, trial.arguments(), how);
  if (!sample ||
      (runner.answers && !(spot.admits ? spot.admits(*sample) : spot.is_right(sample->result))))
    return std::nullopt;
  return sample->us;
}

void judge_time(const Fit& fit, const Profile& profile, double solution_us, Finding if_slow) {
  const Workload whole = fit(SIZE_MAX);
  Timing estimate = timing_for(whole, whole.timed, std::nullopt);
  estimate.us = profile.call.estimated_us;
  estimate.solution_us = solution_us;
  if (profile.is_stand_in) {
    const auto named = [](const Problem& problem) {
      return problem.shape.empty() ? "n = " + grouped(problem.size) : problem.shape;
    };
    if_slow.message = fmt::format(
        "It is estimated at {:.0f} µs for {}. The solution is estimated at {:.0f} µs for {}.{}",
        estimate.us, named(profile.problem), solution_us, named(whole.timed),
        if_slow.message.empty() ? "" : "\n" + if_slow.message);
    fail(if_slow);
  }

  const bool is_hopeless = estimate.ratio() >= hopeless_ratio;
  if (grading().card()) grading().timing_helper();  // Compiled while others have the card.
  if (!is_hopeless)
    grading().with_card([&](const Card& card) { time_on_card(card, fit, profile.call, if_slow); });
  if (is_hopeless || !grading().card()) grading().report(estimate, if_slow);
}

}  // namespace lab::cases
