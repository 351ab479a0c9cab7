#include "course/large.hpp"

#include <fmt/format.h>

#include "course/plan.hpp"

namespace lab::course {
namespace {

using Outcome = LargeShapes::Outcome;

struct WrongAnswer {};  // Ends a job, whose outcome says why.

constexpr std::uint64_t most_steps_whole = 20'000'000;

// One block of a matrix product may have a long way to go.
Sampling sampling_for(const Description& lesson, std::uint64_t steps, std::uint64_t blocks) {
  return {.steps = steps,
          .cheap_steps = is_fold(lesson) ? std::max<std::uint64_t>(steps, 2'500'000) : steps,
          .blocks = blocks,
          .most_steps = lesson.is_arithmetic ? 130'000'000U : 40'000'000U,
          .skips_shared = lesson.is_arithmetic};
}

// The sampler's limits are tighter than the contract's, and it holds only a part of each buffer.
bool is_the_labs_limit(const Finding& fault) {
  return fault.kind == "timeout" || fault.kind == "memory" || fault.kind == "output" ||
         (fault.kind == "api-error" &&
          fault.message.find("cudaErrorMemoryAllocation") != std::string::npos);
}

// A sample of blocks at one shape. It fails the learner only for what it is sure of.
class Sample {
 public:
  Sample(const Shape& shape, Mix mix, const Sampling& sampling, Outcome& outcome)
      : shape_(shape),
        outcome_(outcome),
        worker_(grading().run_learner(Worker::sampler, [this](const Call& call) { record(call); })),
        trial_(worker_, shape, mix) {
    // So that even a maximum needs the last block.
    if (mix == Mix::plain) trial_.spike(SIZE_MAX, extreme_sought(shape.lesson()) < 0 ? -1 : 1);
    call_ = trial_.call({.in_time_order = !shape.lesson().allocator.empty(),
                         .provisional = true,
                         .sampling = sampling});
    // Code that checks its own answer on the host may well stop when it has only a part.
    const bool is_doubtful = has_doubtful_fault(call_) ||
                             (call_.is_sampled() && !worker_.usable() &&
                              std::ranges::count(call_.faults, "crash", &Finding::kind) != 0);
    if (is_doubtful || std::ranges::any_of(call_.faults, is_the_labs_limit)) {
      call_.faults.clear();
      call_.finished = false;
    }
    if (!call_.faults.empty()) {
      record(call_);
      const bool has_no_answer =
          !call_.finished || std::ranges::count(call_.faults, "launch-error", &Finding::kind) != 0;
      settle(has_no_answer ? no_answer(call_.size) : trial_.verify_sample(call_));
    } else if (call_.finished) {
      settle(trial_.verify_sample(call_));
    }
  }

  const Call& call() const { return call_; }
  const DescribedTrial& trial() const { return trial_; }
  void settle(const std::optional<Finding>& wrong) const {
    outcome_.findings.emplace_back([shape = shape_, attempt = Attempt{call_, wrong}] {
      cases::settle(problem_for(shape), attempt);
    });
    if (wrong) throw WrongAnswer{};
  }

  // Only the first launch left blocks out, so all that they did reaches the answer.
  bool is_whole_after_first() const {
    return call_.finished && std::ranges::count(call_.launches, true, &Launch::sampled) == 1;
  }
  std::set<std::string> kernels() const {
    std::set<std::string> names;
    for (const Launch& launch : call_.launches) names.insert(launch.kernel);
    return names;
  }

 private:
  void record(const Call& call) const {
    outcome_.has_faults |= !call.faults.empty();
    outcome_.findings.emplace_back([call] { grading().record(call); });
  }

  Shape shape_;
  Outcome& outcome_;
  Worker worker_;
  DescribedTrial trial_;
  Call call_;
};

// Most folds give the answer for the part that a sample read. The test holds only code that does so
// at a size where its whole answer is known to be right.
void require_full_count(const Sample& large, const Shape& shape, Outcome& outcome) {
  if (!large.is_whole_after_first()) return;
  const std::optional<Finding> wrong = large.trial().miscount(large.call());
  if (!wrong) return;
  const Description& lesson = shape.lesson();
  const Sample known(shape.with(awkward_shape(lesson).sides()), Mix::equal,
                     sampling_for(lesson, 1'000'000, 32), outcome);
  if (known.is_whole_after_first() && known.kernels() == large.kernels() &&
      known.trial().adds_up(known.call()))
    large.settle(wrong);
}

// False if the call was cut short.
bool sample_largest(const Shape& shape, const std::set<std::string>& used_whole,
                    Outcome& outcome) try {
  const Description& lesson = shape.lesson();
  const Mix mix = is_fold(lesson) ? Mix::equal : Mix::plain;
  Sampling few = sampling_for(lesson, 400'000, 32);
  if (shape.work() <= affordable_shape(lesson).work()) few.cheap_steps = most_steps_whole / 2;
  const Sample brief(shape, mix, few, outcome);
  const Call& call = brief.call();
  if (outcome.has_faults) return true;
  if (!call.finished || !call.is_sampled()) {
    brief.settle(brief.trial().shortfall(call, used_whole));
    return call.finished;
  }
  if (is_fold(lesson)) require_full_count(brief, shape, outcome);
  if (brief.trial().seems_short(call, used_whole)) {
    const Sample dense(shape, mix, sampling_for(lesson, 12'000'000, 400), outcome);
    dense.settle(dense.trial().shortfall(dense.call(), used_whole));
  }
  return true;
} catch (const WorkerFailed&) {
  return false;  // Some machines limit even the addresses that a process may reserve.
}

// False if it leaves a doubt.
bool sample_awkward(const Shape& shape, Outcome& outcome) {
  const Description& lesson = shape.lesson();
  if (!lesson.samples) return false;
  const Sample sample(shape, Mix::plain, sampling_for(lesson, 2'000'000, 48), outcome);
  const Call& call = sample.call();
  const DescribedTrial& trial = sample.trial();
  if (outcome.has_faults || (call.finished && !call.is_sampled())) return true;
  outcome.steps = call.total("warp_instructions");
  return call.finished && trial.reaches_the_ends(call) && trial.is_believable(call) &&
         (is_fold(lesson) || trial.has_sure_values(call));
}

template <class Take>
Outcome outcome_of(Take take) {
  Outcome outcome;
  try {
    outcome.is_conclusive = take(outcome);
  } catch (const WrongAnswer&) {
    outcome.is_conclusive = true;
  }
  return outcome;
}

}  // namespace

void LargeShapes::start_on_awkward() {
  const Shape shape = awkward_shape(lesson_);
  if (!shape.is_allowed() || shape.work() <= affordable_shape(lesson_).work()) return;
  awkward_ = cores_.add([shape] {
    return outcome_of([&](Outcome& outcome) { return sample_awkward(shape, outcome); });
  });
}

void LargeShapes::start_on_largest() {
  const std::vector<Shape> shapes = largest_shapes(lesson_);
  // A sample is a few blocks, so it takes longest where each result takes most work.
  std::multimap<double, std::size_t> by_length;
  for (const Shape& shape : shapes)
    by_length.emplace(shape.work() / std::max(shape.bytes(&Parameter::is_checked), 1.0),
                      by_length.size());
  largest_.resize(shapes.size());
  for (const auto& [length, i] : by_length) largest_[i] = start_on(shapes[i]);
}

HeadStart::Job<Outcome> LargeShapes::start_on(const Shape& shape) {
  return cores_.add([shape, used_whole = checked(lesson_).used_whole] {
    return outcome_of([&](Outcome& outcome) { return sample_largest(shape, used_whole, outcome); });
  });
}

Outcome LargeShapes::report(HeadStart::Job<Outcome>& sample) {
  Outcome outcome = cores_.wait_for(sample);
  for (const std::function<void()>& finding : outcome.findings) finding();
  return outcome;
}

std::optional<Shape> LargeShapes::try_awkward() {
  if (!awkward_.result.valid()) return std::nullopt;
  const Description& lesson = lesson_;
  Shape shape = awkward_shape(lesson);
  const Shape affordable = affordable_shape(lesson);
  const Outcome sampled = report(awkward_);
  if (sampled.is_conclusive) return shape;
  // The sample leaves a doubt, so as much as time allows is simulated whole.
  const double steps_per_unit =
      std::max(sampled.steps / shape.work(), lesson.is_arithmetic ? 0.05 : 0.25);
  while (shape.halved() != shape && (steps_per_unit * shape.work() > most_steps_whole ||
                                     !problem_for(shape).can_be_simulated()))
    shape = shape.halved();
  if (!shape.is_allowed() || shape.work() <= affordable.work()) return std::nullopt;
  const Mix mix = extreme_sought(lesson) == 0 ? Mix::plain : Mix::records;
  Worker worker = grading().run_learner(Worker::simulator);
  DescribedTrial trial(worker, shape, mix);
  const int steps_out = extreme_sought(lesson) < 0 ? -1 : 1;
  trial.spike(SIZE_MAX, steps_out);
  Attempt attempt = trial.attempt({.provisional = true});
  // Watching so many writes can take more memory than the worker has, which is no fault of the
  // code.
  if (std::ranges::count(attempt.call.faults, "memory", &Finding::kind) != 0) return std::nullopt;
  grading().record(attempt.call);
  if (const auto at = trial.first_unread(attempt.call); at && !attempt.wrong) {
    trial.spike(*at, steps_out);
    attempt = trial.attempt();
  }
  if (attempt.wrong) fail_at_shortest(shape, mix, small_shapes(lesson).back().size(), attempt);
  settle(problem_for(shape), attempt);
  return shape;
}

bool LargeShapes::settle_sample(const Shape& shape, HeadStart::Job<Outcome>& sample) {
  if (report(sample).is_conclusive) return true;
  // A sample forgives even an endless loop, which a shape this small need not.
  if (shape.work() <= affordable_shape(lesson_).work()) {
    Worker worker = grading().run_learner(Worker::simulator);
    settle(problem_for(shape), DescribedTrial(worker, shape, Mix::plain).attempt());
    return true;
  }
  grading().remark(
      fmt::format("The answer is not checked at {}: even a sample of its blocks could not be "
                  "run to its end here.",
                  shape.in_words()));
  return false;
}

std::optional<Shape> LargeShapes::try_largest() {
  std::optional<Shape> largest;
  auto sample = largest_.begin();
  for (const Shape& shape : largest_shapes(lesson_)) {
    if (grading().has_faults()) break;
    if (!settle_sample(shape, *sample++)) {
      if (shape.sides().size() == 1) break;
    } else if (!largest || shape.work() > largest->work()) {
      largest = shape;
    }
  }
  return largest;
}

void LargeShapes::try_stated(const Shape& shape) {
  if (!lesson_.tries_largest)
    throw CannotJudge(
        fmt::format("{} is too large to simulate whole, and this lesson's code cannot be "
                    "sampled. It can take as much work as {}.",
                    shape.in_words(), affordable_shape(lesson_).in_words()));
  HeadStart::Job<Outcome> sample = start_on(shape);
  settle_sample(shape, sample);
}

}  // namespace lab::course
