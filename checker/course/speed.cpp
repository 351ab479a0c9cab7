// The time row and the benchmark of a description.
#include <fmt/format.h>

#include "course/budgets.hpp"
#include "course/checking.hpp"
#include "course/contest.hpp"
#include "course/gap.hpp"
#include "course/plan.hpp"

namespace lab::course {
namespace {

constexpr int most_halvings = 4;  // For a small card.

std::vector<Problem> sweep_for(const Description& lesson) {
  std::vector<Problem> sweep;
  for (const Series& series : lesson.series)
    for (const Sides& sides : series.shapes)
      sweep.emplace_back(problem_for(Shape(lesson, sides), series.mix)).series = series.name;
  for (std::size_t i = 0; lesson.series.empty() && i < lesson.timed_shapes.size(); ++i) {
    const Shape timed(lesson, lesson.timed_shapes[i]);
    for (const double share : {1.0 / 256, 1.0 / 64, 1.0 / 16, 0.25, 1.0}) {
      Shape shape = timed;
      while (shape.work() > share * timed.work() && shape.halved() != shape) shape = shape.halved();
      if (!shape.is_allowed() || (!sweep.empty() && sweep.back().label == shape.label())) continue;
      sweep.emplace_back(problem_for(shape, lesson.timed_mix)).series =
          lesson.timed_shapes.size() > 1 ? "up to " + timed.label() : "";
    }
  }
  return sweep;
}

}  // namespace

Problem problem_for(const Shape& shape, Mix mix) {
  const Description& lesson = shape.lesson();
  // With buffers on the host, each byte counts once, to compare with a copy one way.
  const bool counts_writes = lesson.allocator.empty() && !is_fold(lesson);
  const bool has_narrow_output =
      std::ranges::any_of(lesson.parameters, [](const Parameter& output) {
        return output.is_checked() &&
               std::ranges::any_of(output.layout.fields, [](const Field& field) {
                 return field.type.bytes < sizeof(Word);
               });
      });
  return {.size = shape.size(),
          .label = shape.label(),
          .bytes_read = shape.bytes(&Parameter::is_read),
          .bytes_written = counts_writes ? shape.bytes(&Parameter::is_checked) : 0,
          .make =
              [=](Worker& worker, const Program* program) {
                return std::make_unique<DescribedTrial>(worker, shape, mix, 0, program);
              },
          .flops = lesson.is_arithmetic ? 2 * shape.work() : 0,
          .shape = shape.spelt_out(),
          .settings = shape.settings(),
          .units = shape.work(),
          .writes_bytes = has_narrow_output,
          .reads_16_bit_floats = std::ranges::any_of(lesson.parameters, [](const Parameter& input) {
            return input.is_read() && input.layout.fields[0].type.is_real() &&
                   input.layout.bytes == 2;
          })};
}

bool is_timed(const Description& lesson) { return !lesson.timed_shapes.empty(); }

Workload workload_for(const Description& lesson, std::size_t free_bytes) {
  if (!is_timed(lesson))
    throw CannotJudge(fmt::format(
        "The description of {}() needs .timed(), which says where budgets and time are judged.",
        lesson.name));
  const auto fitted = [&](Shape shape) {
    for (int i = 0; i < most_halvings && !fits(problem_for(shape), free_bytes / 2); ++i)
      shape = shape.halved();
    return problem_for(shape, lesson.timed_mix);
  };
  const Shape affordable = affordable_shape(lesson);
  Workload workload{.function = function_of(lesson),
                    .timed = fitted(Shape(lesson, lesson.timed_shapes[0])),
                    .awkward = fitted(awkward_shape(lesson)),
                    .affordable = problem_for(affordable, lesson.timed_mix),
                    .samples = lesson.samples,
                    .on_host = !lesson.allocator.empty(),
                    .times_host = lesson.times_host};
  for (std::size_t i = 1; i < lesson.timed_shapes.size(); ++i) {
    Shape small(lesson, lesson.timed_shapes[i]);
    const Problem timed = fitted(small);
    // Halving would change its proportions.
    if (small.sides() == Shape(lesson, lesson.timed_shapes[0]).sides())
      small = small.with(affordable.sides());
    while (small.work() > affordable.work() && small.halved() != small) small = small.halved();
    workload.also_timed.emplace_back(timed, problem_for(small, lesson.timed_mix));
  }
  return workload;
}

const Call& Description::timed_call() const { return profile_of(workload_for(*this)).call; }

void Description::check_time() const {
  const Workload whole = workload_for(*this);
  for (std::size_t i = 0; i < timed_shapes.size(); ++i) {
    const Profile& profile = profiles_of(whole)[i];
    const Problem timed = whole.for_each_timed()[i].timed;
    const Counters solution = solution_figures(whole, i);
    const std::string& advice =
        grading().rules().time_advice.empty() ? time_advice : grading().rules().time_advice;
    // A pipeline's time is in its copies, which have no limits to compare.
    Finding if_slow =
        whole.on_host ? too_slow(profile.call, advice) : too_slow(profile, solution, advice);
    const std::string with = timed.settings.empty() ? "" : ", with " + timed.settings;
    if (timed_shapes.size() > 1)
      if_slow.advice = fmt::format("This is at {}{}. {}", timed.shape, with, if_slow.advice);
    judge_time([&](std::size_t room) { return workload_for(*this, room).for_each_timed()[i]; },
               profile, solution.at("estimated_us"), if_slow);
    const Row& row = grading().outcome(Row::time);
    if (row.status != Row::passed || grading().has_faults()) return;
    if (i + 1 < timed_shapes.size()) grading().remark("Time" + with + ": " + row.summary + ".");
  }
}

void Description::benchmark() const {
  Workload workload = workload_for(*this);
  workload.sweep = sweep_for(*this);
  for (const Rival& rival : rivals)
    workload.peers.push_back({rival.name, {rival.function, signature, {}}, rival.answers});
  run_benchmark(workload);
}

}  // namespace lab::course
