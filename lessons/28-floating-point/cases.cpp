#include <fmt/format.h>

#include "course/checking.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson28 {

using Signature = void(const half*, const half*, std::size_t, float*, float*);

const Size n{"n", 0, 1 << 30};

constexpr double roundoff = 0x1p-24;
constexpr double most_roundings = 16'384;

// A Real's own bound would allow for cancellation in a - b, and for one running sum of any length.
// No square is negative, so each rounding costs at most one roundoff of the answer itself.
void reference(Array<half> a, Array<half> b, std::size_t n, const Results<float>& out) {
  double sum = 0;
  bool is_coarse = true;
  for (std::size_t i = 0; i < n; ++i) {
    const double difference = double(a[i]) - double(b[i]);
    sum += difference * difference;
    is_coarse = is_coarse && 4 * difference == double(std::int32_t(4 * difference));
  }
  // A float holds every sum of sixteenths below 2^20, so there a lost term shows.
  const double roundings =
      is_coarse && sum < 0x1p20 ? 4 : std::min(2 * (double(n) + 3), most_roundings);
  // The last term is far below any square. It has the lab treat the answer as a sum even at 0.
  *out = Real::about(sum, roundings * roundoff * sum + 0x1p-60);
}

std::optional<Cause> explain(const Wrong& wrong, Array<half> a, Array<half> b, std::size_t n) {
  if (wrong.is_unwritten) return std::nullopt;
  if (!std::isfinite(wrong.found))
    return Cause{"Every input is finite and the answer fits a float, but this is not finite.",
                 "A half ends at 65,504. Beyond that it becomes infinity, and infinity less "
                 "infinity is NaN. Arithmetic on two halves gives a half, so convert each to float "
                 "first, and keep every sum in a float."};
  if (wrong.found_at(0) != wrong.found) return std::nullopt;  // Only a sample was run.
  double squares = 0;
  for (std::size_t i = 0; i < n; ++i)
    squares += double(a[i]) * double(a[i]) + double(b[i]) * double(b[i]);
  // Plain values are too coarse to round, unless they are this far from the answer.
  const double least_ratio = wrong.mix == Mix::plain ? 1e9 : 4;
  if (squares < least_ratio * wrong.expected ||
      std::abs(wrong.found - wrong.expected) > 64 * roundoff * squares)
    return std::nullopt;
  return Cause{
      fmt::format("Here `a` and `b` are close together: their own squares add up to {:.3g}. The "
                  "error is no more than rounding in a sum of that size.",
                  squares),
      "That is what cancellation leaves: two large sums are rounded, and then subtracted. Subtract "
      "each pair of elements first, and square the difference."};
}

const auto squared_error =
    lesson<Signature>("squared_error", input("a", n).opening_with([](std::size_t) { return 300; }),
                      input("b", n).opening_with([](std::size_t) { return 299; }), n,
                      output("out", 1), scratch("scratch", n / 16 + 4096))
        .reference(reference)
        .first(1)
        .timed(1 << 26)
        .repeatable()
        .titled("a wrong sum")
        .advice("Each pair must be counted once, and each step be done in float or better.")
        .explain(explain)
        .benchmarked({"", {{1 << 14}, {1 << 18}, {1 << 22}, {1 << 26}}, Mix::every_bit});

LAB_CASES("squared_error", squared_error)

// The same function, on inputs that are given by their index.
Description on_inputs(double (*a)(std::size_t), double (*b)(std::size_t)) {
  const auto fill = [](auto element) {
    return [element](std::span<half> values, auto& /*random*/) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = half(element(i));
    };
  };
  return lesson<Signature>("squared_error", input("a", n).adjusted(fill(a)),
                           input("b", n).adjusted(fill(b)), n, output("out", 1),
                           scratch("scratch", n / 16 + 4096))
      .reference(reference)
      .titled("a wrong sum")
      .advice("Some differences here are so small that a half rounds their squares to 0.")
      .explain(explain);
}

// The squares add up to just over halfway between two floats. Even a double loses the smallest of
// them if the largest comes first, and the tie is then rounded down.
double near_a_tie(std::size_t i) {
  if (i == 0) return 0x1p15;
  if (i == 9000) return 8;
  return i >= 16'384 && i % 4096 == 0 ? 0x1p-13 : 0;
}

TEST_SUITE("answers/squared_error") {
  TEST_CASE("small differences survive beside large elements that are equal") {
    if (grading().has_faults()) return;
    on_inputs([](std::size_t i) { return i % 3 == 0 ? 0x1p-13 : 60'000 - 7 * double(i); },
              [](std::size_t i) { return i % 3 == 0 ? 0 : 60'000 - 7 * double(i); })
        .call({5003});
  }

  TEST_CASE("the bits are the same even where a double's last one decides them") {
    if (grading().has_faults()) return;
    const Description tied = on_inputs(near_a_tie, [](std::size_t) { return 0.0; });
    const Shape shape(tied, {1 << 18});
    Worker worker = grading().run_learner(Worker::simulator);
    DescribedTrial trial(worker, shape, Mix::plain);
    settle(problem_for(shape), trial.attempt());
    const std::string usual = trial.output_bytes();
    Attempt other = trial.attempt({.contrary = true});
    if (!other.wrong && !grading().has_faults() && trial.output_bytes() != usual)
      other.wrong = Finding{
          .kind = "wrong-answer",
          .title = "an answer that changes from run to run",
          .message =
              "The sum is very nearly halfway between two floats here, and the order of the "
              "blocks decides which of them you get.",
          .advice =
              "A double rounds too, so atomics on one only make this rarer. Give each "
              "block's sum a place of its own, and add them by their places.",
          .locations = costliest_line(other.call, {"global_atomics"}),
          .size = shape.size()};
    settle(problem_for(shape), other);
  }
}

}  // namespace lab::course::lesson28
