// The answers and faults rows of a description, at the sizes that are simulated whole.
#include <fmt/format.h>

#include <numeric>

#include "course/large.hpp"
#include "course/plan.hpp"
#include "course/timed_calls.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

constexpr std::size_t search_budget = 40'000'000;  // Elements, which bounds the search's time.
constexpr std::size_t longest_with_every_mix = 5000;
constexpr std::size_t most_spiked_elements = 1'500'000;
constexpr std::size_t most_spikes = 96;
constexpr std::size_t steering_bytes = 64;  // For each launch.
constexpr std::array mixes{Mix::plain,   Mix::every_bit, Mix::negative, Mix::extremes, Mix::runs,
                           Mix::equal,   Mix::zeros,     Mix::lowest,   Mix::highest,  Mix::rising,
                           Mix::falling, Mix::ties,      Mix::records,  Mix::offset};

Attempt attempt_afresh(const Shape& shape, Mix mix, unsigned round = 0) {
  Worker worker = grading().run_learner(Worker::simulator);
  return DescribedTrial(worker, shape, mix, round).attempt();
}

// Every try of code that never ends would run to the limit.
bool hit_a_limit(const Call& call) {
  return std::ranges::any_of(call.faults, [](const Finding& fault) {
    return fault.kind == "timeout" || fault.kind == "memory" || fault.kind == "output";
  });
}

// Doubles, then halves. Each try has a worker of its own, so that none depends on another.
template <class GoesWrong>
std::optional<Attempt> search(const Shape& shape, Mix mix, std::size_t good, GoesWrong goes_wrong) {
  std::optional<Attempt> shortest;
  if (shape.sides().size() != 1) return shortest;
  for (std::size_t spent = 0, bad = shape.size(); good + 1 < bad;) {
    const Shape shorter = shape.with({std::min(std::midpoint(good, bad), 2 * good + 1)});
    const std::size_t n = shorter.size();
    if (spent += n; spent > search_budget || n >= bad || !shorter.is_allowed()) break;
    Attempt attempt = attempt_afresh(shorter, mix);
    if (!attempt.wrong) settle(problem_for(shorter), attempt);
    (goes_wrong(attempt) ? bad : good) = n;
    if (bad == n) shortest = std::move(attempt);
  }
  return shortest;
}

[[noreturn]] void fail_with(const Shape& shape, const Attempt& attempt) {
  settle(problem_for(shape), attempt);
  throw std::logic_error("an attempt that is right was taken for a wrong one");
}

void reword(Attempt& attempt, const char* message, const char* advice) {
  if (!attempt.wrong || attempt.wrong->kind != "wrong-answer" || !attempt.call.faults.empty())
    return;
  attempt.wrong->message = message;
  attempt.wrong->advice = advice;
}

bool is_idle(const Attempt& attempt) {
  return attempt.call.finished && attempt.call.faults.empty() && attempt.call.launches.empty() &&
         attempt.wrong && attempt.wrong->kind == "wrong-answer";
}

class AnswerCheck {
 public:
  explicit AnswerCheck(const Description& lesson)
      : lesson_(lesson), seeks_(extreme_sought(lesson)), record_(checked(lesson)) {}

  void try_small_shapes() {
    Worker worker = grading().run_learner(Worker::simulator);
    std::optional<std::size_t> good;
    for (const Shape& shape : small_shapes(lesson_)) {
      if (!grading().tries(group_of(shape))) continue;
      // Once it seems likely to be needed.
      if (is_timed(lesson_) && grading().tries(group::large) && !grading().has_faults() &&
          shape.work() > longest_with_every_mix)
        start_on_solution(workload_for(lesson_));
      if (good >= shape.size()) good.reset();
      // Among plain values, the one that a maximum goes by comes early.
      const Mix mix =
          seeks_ == 0 || shape.work() <= longest_with_every_mix ? Mix::plain : towards_end();
      DescribedTrial trial(worker, shape, mix);
      const Call call = require_right(trial, good);
      probe_unread(trial, call);
      if (seeks_ != 0) {
        trial.redraw(mix == Mix::plain ? towards_end() : Mix::records, 0);
        require_right(trial, good);
      }
      good = shape.size();
    }
    for (const Shape& shape : setting_shapes(lesson_)) {
      if (!grading().tries(group_of(shape))) continue;
      DescribedTrial trial(worker, shape, Mix::plain);
      require_right(trial);
    }
  }

  // A sample needs to know which buffers are used whole, which the small shapes otherwise show.
  void learn_use() {
    if (!tried_.empty()) return;
    Worker worker = grading().run_learner(Worker::simulator);
    DescribedTrial trial(worker, std::ranges::max(small_shapes(lesson_), {}, &Shape::work),
                         Mix::plain);
    const Attempt attempt = trial.attempt({.provisional = true});
    if (!attempt.wrong) record_.used_whole = trial.used_whole(attempt.call);
  }

  void try_stated(const Shape& shape, LargeShapes& large) {
    if (shape.work() > affordable_shape(lesson_).work()) {
      learn_use();
      return large.try_stated(shape);
    }
    Worker worker = grading().run_learner(Worker::simulator);
    DescribedTrial trial(worker, shape, Mix::plain);
    probe_unread(trial, require_right(trial));
    for (const Mix mix : {Mix::every_bit, towards_end()}) {
      trial.redraw(mix, 1);
      require_right(trial);
    }
  }

  // In buffers that are used again, which also shows what outlives a call.
  void try_mixes() {
    Worker worker = grading().run_learner(Worker::simulator);
    for (const Shape& shape : mix_shapes(lesson_)) {
      DescribedTrial trial(worker, shape, Mix::plain, 1);
      std::size_t calls = 0;
      for (const Mix mix : mixes) {
        trial.redraw(mix, 1);
        const Call call = require_right(trial);
        // Keeping a buffer for the next call is fine. Keeping one more each time is not.
        if (++calls > 2 && !call.kept.empty() && !record_.leak) record_.leak = call;
      }
    }
  }

  // A maximum is right by luck unless the element that is lost is the largest.
  void try_spikes() {
    if (seeks_ == 0) return;
    Worker worker = grading().run_learner(Worker::simulator);
    std::mt19937_64 random = random_for(0, 3);
    for (const Shape& shape : reordered_shapes(lesson_)) {
      DescribedTrial trial(worker, shape, Mix::plain);
      const std::optional<std::size_t> input = trial.inputs().free_input();
      if (!input) continue;
      const std::size_t count = trial.inputs().operands()[*input].count;
      // An odd step visits every lane, and every warp of a block.
      std::size_t at = random() % count;
      const std::size_t step = count * 5 / 8 / 32 * 32 + 1;
      for (std::size_t i = 0; i < std::min(most_spikes, most_spiked_elements / count); ++i) {
        at = (at + step) % count;
        require_right_with(trial, i == 0 ? 0 : i == 1 ? count - 1 : at, seeks_);
      }
    }
  }

  void try_other_orders() {
    Worker worker = grading().run_learner(Worker::simulator);
    for (const Shape& shape : reordered_shapes(lesson_)) {
      DescribedTrial trial(worker, shape, Mix::plain);
      for (const Mix mix :
           seeks_ == 0 ? std::vector{Mix::plain} : std::vector{Mix::records, Mix::ties}) {
        trial.redraw(mix, 0);
        const bool has_atomics = require_right(trial).total("global_atomics") > 0;
        for (const bool overtaking : {false, true}) {
          Attempt attempt = trial.attempt({.contrary = true, .overtaking = overtaking});
          // A cause that the lesson itself has found is the better one.
          if (attempt.wrong && attempt.wrong->title != lesson_.wrong_title && lesson_.explanation)
            settle(problem_for(shape), attempt);
          reword(
              attempt,
              "This is right when the blocks run one after another, and wrong in another order.",
              lesson_.samples
                  ? "A GPU may run blocks in any order, and stop one at any point. No block can "
                    "set "
                    "things up for the others, or assume that an earlier one has finished or even "
                    "begun."
                  : "A GPU may stop a block at any point, so many earlier blocks can be unfinished "
                    "at once. "
                    "A block that looks back must go on until it has accounted for all of them.");
          settle(problem_for(shape), attempt);
        }
        if (has_atomics) try_crossing_warps(shape, mix);
      }
    }
  }

  // The time row does this for a lesson that has one.
  void try_on_card() {
    if (grading().lesson().grades(Row::time)) return;
    grading().with_card([&](const Card&) {
      Worker worker = grading().run_learner(Worker::card);
      const Shape shape = affordable_shape(lesson_);
      Attempt attempt = DescribedTrial(worker, shape, Mix::every_bit).attempt();
      reword(attempt, "The simulator got the right answers, and the GPU does not.",
             "Look for something that depends on the card, or on timing.");
      settle(problem_for(shape), attempt);
    });
  }

  std::string summary() const {
    if (grading().selection()) return "the groups of cases that were tried";
    if (side_count(lesson_) != 1)
      return fmt::format("{} shapes and {} kinds of values", tried_.size(), mixes.size());
    return fmt::format("{} lengths, {} to {}, and {} kinds of values", tried_.size(),
                       grouped(tried_.begin()->at(0)), grouped(tried_.rbegin()->at(0)),
                       mixes.size());
  }

 private:
  Mix towards_end() const { return seeks_ < 0 ? Mix::falling : Mix::rising; }

  Call require_right(DescribedTrial& trial, std::optional<std::size_t> good = {}) {
    const Shape& shape = trial.inputs().shape();
    const Mix mix = trial.inputs().mix();
    const bool was_faultless = !grading().has_faults();
    Attempt attempt = trial.attempt();
    if (!attempt.wrong) settle(problem_for(shape), attempt);
    // The verdict keeps the shortest length at which it has seen each fault.
    if (was_faultless && grading().has_faults() && good && !hit_a_limit(attempt.call)) {
      settle(problem_for(shape), {attempt.call, {}});
      search(shape, mix, *good, [](const Attempt& other) { return !other.call.faults.empty(); });
    }
    if (attempt.wrong) explain_and_fail(trial.inputs(), good, attempt);
    note(trial, attempt.call);
    return attempt.call;
  }

  static void try_crossing_warps(const Shape& shape, Mix mix) {
    Worker worker = grading().run_learner(Worker::simulator);
    Attempt attempt =
        DescribedTrial(worker, shape, mix).attempt({.provisional = true, .warps_cross = true});
    // Every warp spins here while a lock's holder is stopped, which can take right code past a
    // limit.
    if (hit_a_limit(attempt.call)) return;
    const bool was_faultless = !grading().has_faults();
    grading().record(attempt.call);
    constexpr const char* advice =
        "Other warps can do anything between an atomic and the next thing that its thread does. "
        "Two atomics in a row are not one step, and need not serve the warps in the same order.";
    if (was_faultless && grading().has_faults())
      grading().remark(fmt::format(
          "That fault shows only when warps overtake each other after an atomic. {}", advice));
    reword(
        attempt,
        "This is right when each warp runs on undisturbed, and wrong when others overtake it after "
        "an atomic.",
        advice);
    settle(problem_for(shape), attempt);
  }

  void refuse_idle(const Attempt& attempt) {
    if (is_idle(attempt) && is_idle(attempt_afresh(probe_shape(lesson_), Mix::plain)))
      fail(Row::answers,
           {.kind = "no-answer",
            .title = "no kernel is launched",
            .message =
                lesson_.name + "() returns without launching a kernel, so there is no answer yet.",
            .advice = lesson_.no_launch_advice});
  }

  [[noreturn]] void explain_and_fail(const Inputs& inputs, std::optional<std::size_t> good,
                                     Attempt& attempt) {
    refuse_idle(attempt);
    if (!tried_.empty() && attempt.wrong && attempt.wrong->kind == "wrong-answer" &&
        attempt.call.faults.empty() &&
        !attempt_afresh(inputs.shape(), inputs.mix(), inputs.round()).wrong) {
      reword(attempt, "This is right in a fresh program, and wrong after earlier calls.",
             "Something outlives a call: a `static` or `__device__` variable, or a buffer that is "
             "kept. Set it anew each time.");
      attempt.wrong->locations.clear();
      good.reset();
    }
    fail_at_shortest(inputs.shape(), inputs.mix(), good, attempt);
  }

  void require_right_with(DescribedTrial& trial, std::size_t at, int steps) {
    trial.spike(at, steps);
    Attempt attempt = trial.attempt();
    refuse_idle(attempt);  // The one byte of a first answer can be right by luck.
    const Operand& input = trial.inputs().operands()[trial.inputs().free_input().value_or(0)];
    const Parameter& buffer = lesson_.parameters[input.parameter];
    if (attempt.wrong && !attempt.wrong->message.starts_with("No thread reads"))
      reword(attempt,
             fmt::format("Here {}[{}] is {}, which stands out from all the rest, and the answer "
                         "does not follow it.",
                         buffer.name, at, element_text(buffer.layout, input.at(at)))
                 .c_str(),
             "So that element is lost on its way. Which thread loads it, and which steps carry it "
             "from there to the answer?");
    settle(problem_for(trial.inputs().shape()), attempt);
  }

  // An element that is never read can leave the answer right by luck.
  void probe_unread(DescribedTrial& trial, const Call& call) {
    if (const std::optional<std::size_t> at = trial.first_unread(call))
      for (const int steps : {1, -1}) require_right_with(trial, *at, steps);
  }

  void note(DescribedTrial& trial, const Call& call) {
    const Shape& shape = trial.inputs().shape();
    tried_.insert(shape.sides());
    const double excused = lesson_.may_steer
                               ? double(steering_bytes * (call.launches.size() + 1))
                               : shape.bytes(&Parameter::is_checked) * is_fold(lesson_);
    if (call.host_read_site && double(call.host_read_bytes) > excused)
      record_.host_reads.emplace_back(shape, *call.host_read_site);
    if (shape.work() <= most_work_) return;
    most_work_ = shape.work();
    record_.used_whole = trial.used_whole(call);
  }

  const Description& lesson_;
  int seeks_;
  Checked& record_;
  std::set<Sides> tried_;
  double most_work_ = 0;
};

void require_complete(const Description& lesson) {
  const auto refuse = [&](const std::string& why) {
    throw CannotJudge(fmt::format("The description of {}() {}.", lesson.name, why));
  };
  const auto outputs = std::ranges::count_if(lesson.parameters, &Parameter::is_checked);
  if (!lesson.solve) refuse("has no reference. Give it one with .element() or .reference()");
  if (outputs == 0) refuse("has no output");
  if (lesson.is_per_element && std::size_t(outputs) > lesson.outputs_by_element)
    refuse("has several outputs, counting any number that it returns, so it needs .reference()");
  std::set<std::string> names;
  for (const Parameter& parameter : lesson.parameters) {
    if (!names.insert(parameter.name).second) refuse("names two parameters " + parameter.name);
    if (parameter.is_side() && parameter.side.largest <= parameter.side.least)
      refuse(fmt::format("must say how large {0} can be, as in Size{{\"{0}\", 1, 1'000'000}}",
                         parameter.name));
    if (parameter.role == Parameter::value && parameter.values.empty())
      refuse("gives no value for " + parameter.name);
  }
  // A check that cannot fail is worse than none.
  const Inputs inputs(probe_shape(lesson), Mix::plain, 0);
  Comparison comparison(lesson, inputs.solve());
  for (const Operand& output : inputs.operands()) {
    if (!lesson.parameters[output.parameter].is_checked()) continue;
    std::size_t unsure = 0;
    for (std::size_t at = 0; at < output.count; ++at)
      unsure += std::isinf(comparison.expected(output.parameter, at)[0].tolerance);
    if (2 * unsure > output.count)
      refuse(fmt::format(
          "has a reference that overflows, or is not a number, for most of `{}`. Narrow "
          "the inputs, as in input(\"in\", n, {{.least = -10, .most = 10}})",
          *output.name));
  }
}

// An answer on the host is there only once the host has waited for it.
void require_waiting(const Description& lesson) {
  if (lesson.allocator.empty() || !is_timed(lesson)) return;
  const Call& call = lesson.timed_call();
  double returned_us = 0;
  for (const Event& made : call.events(Event::call))
    returned_us = std::max(returned_us, made.end_us);
  for (const Event& copy : call.timeline)
    if (copy.engine == Event::download && copy.awaited_us > returned_us)
      fail({.kind = "stream-order",
            .title = "a return before the answer is there",
            .message = lesson.name +
                       "() returns without waiting for this copy, so its caller would "
                       "read the answer too soon.",
            .advice = "Wait at the end, with cudaStreamSynchronize(). Destroying a stream does not "
                      "wait for it.",
            .locations = line_of(copy.site)});
}

}  // namespace

Checked& checked(const Description& lesson) {
  using All = std::map<const Description*, Checked>;
  return grading().shared<All>([] { return All(); })[&lesson];
}

void fail_at_shortest(const Shape& shape, Mix mix, std::optional<std::size_t> good,
                      const Attempt& attempt) {
  if (good && !hit_a_limit(attempt.call))
    if (const auto shorter =
            search(shape, mix, *good, [](const Attempt& other) { return other.wrong.has_value(); }))
      fail_with(shape.with({shorter->call.size}), *shorter);
  fail_with(shape, attempt);
}

void Description::check_answers() const {
  require_complete(*this);
  const Selection* selection = grading().selection();
  if (selection && selection->names) return grading().name_groups(groups_of(*this));
  if (!allocator.empty())
    if (auto missing = grading().learner().why_missing(allocator_of(*this))) fail(*missing);
  if (auto missing = grading().learner().why_missing(function_of(*this))) fail(*missing);
  if (const auto& card = grading().card(); card && cards > 1 && card->count == 1)
    grading().do_without_card("this lesson needs several GPUs, so they are simulated");
  AnswerCheck check(*this);
  HeadStart cores;
  LargeShapes large(*this, cores);
  const bool tries_large = grading().tries(group::large);
  if (tries_large) large.start_on_awkward();
  check.try_small_shapes();
  for (const Sides& sides : selection ? selection->sizes : std::vector<Sides>{})
    check.try_stated(stated_shape(*this, sides), large);
  std::optional<TimedCalls> timed;
  if (tries_large && !grading().has_faults()) {
    check.learn_use();
    large.start_on_largest();
    if (is_timed(*this)) timed.emplace(workload_for(*this), cores);
  }
  if (grading().tries(group::values)) check.try_mixes();
  if (grading().tries(group::order)) check.try_other_orders();
  std::string summary = check.summary();
  grading().summarise(summary);
  if (grading().has_faults()) return;
  if (grading().tries(group::values)) check.try_spikes();
  if (is_repeatable && grading().tries(group::order)) require_same_bits(*this);
  if (!tries_large) return;
  std::optional<Shape> largest = large.try_awkward();
  if (grading().has_faults()) return;
  // Code that is hopelessly slow fails on time, and would take long to get there.
  const bool is_hopeless = timed && std::ranges::any_of(timed->profiles(), &Profile::is_stand_in);
  if (grading().has_faults()) return;
  require_waiting(*this);
  if (!is_hopeless || !grading().lesson().grades(Row::time))
    if (const auto larger = large.try_largest()) largest = larger;
  if (grading().has_faults()) return;
  check.try_on_card();
  if (largest)
    summary +=
        (tries_largest ? "; a sample of blocks up to " : "; one call at ") + largest->in_words();
  grading().summarise(summary);
}

void Description::check_faults() const {
  if (const std::optional<Call>& call = checked(*this).leak)
    fail({.kind = "leak",
          .title = "a leak of device memory",
          .message = fmt::format("Every call allocates {} more bytes here, and never frees them.",
                                 grouped(call->kept[0].bytes)),
          .advice = "Call cudaFree before returning, or keep the buffer for the next call to use.",
          .locations = line_of(call->kept[0].site, "allocated here"),
          .size = call->size});
  grading().summarise("no race, stray access, unset value or misused barrier");
}

Call Description::call(const Sides& sides, std::optional<double> magnify) const {
  const Shape shape(*this, sides);
  Worker worker = grading().run_learner(Worker::simulator);
  DescribedTrial trial(worker, shape, Mix::plain);
  if (magnify) settle(problem_for(shape), trial.attempt());  // It may have things to set up.
  const Attempt attempt =
      trial.attempt({.in_time_order = magnify.has_value(), .magnify = magnify.value_or(1)});
  settle(problem_for(shape), attempt);
  return attempt.call;
}

}  // namespace lab::course
