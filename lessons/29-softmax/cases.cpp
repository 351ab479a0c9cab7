#include <fmt/format.h>

#include <cfloat>

#include "course/lesson.hpp"

namespace lab::course::lesson29 {

const Size rows{"rows", 0, 1 << 24};
const Size columns{"columns", 0, 1 << 20};

constexpr double roundoff = 0x1p-24;
constexpr double largest_exponent = 88.72;  // Beyond it, exp() overflows a float.

struct Row {
  double top = -INFINITY;
  double sum = 0;    // Of exp(x - top).
  double terms = 0;  // A mask adds nothing, and so rounds nothing.
  bool has_masks = false;

  Row(Array<float> in, std::size_t row, std::size_t columns) {
    for (std::size_t at = row * columns; at < (row + 1) * columns; ++at) {
      const double x = double(in[at]);
      has_masks |= std::isinf(x);
      if (std::isinf(x)) continue;
      if (x > top) sum *= std::exp(std::exchange(top, x) - x);
      sum += std::exp(x - top);
      ++terms;
    }
  }

  double share(double x) const { return std::exp(x - top) / sum; }

  // Each term of the sum may be rounded by every addition and every rescaling after it. An error
  // in the exponent, which grows with its size, becomes a relative one. Fast functions give 0 for
  // a result below the normal floats.
  Real expected(double x) const {
    if (std::isinf(x)) return Real::about(0, 0);
    const double roundings = 8 * terms + 4 * (top - x) + 32;
    return Real::about(share(x), share(x) * roundings * roundoff + 2 * double(FLT_MIN));
  }
};

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t /*rows*/,
                             std::size_t columns) {
  if (wrong.is_unwritten) return std::nullopt;
  const std::size_t first = wrong.at / columns * columns;
  const Row row(in, wrong.at / columns, columns);
  const auto throughout = [&](auto holds) {
    for (std::size_t at = first; at < first + columns; ++at)
      if (!holds(double(in[at]), wrong.found_at(at))) return false;
    return true;
  };

  const bool is_all_nan = throughout([](double, double found) { return std::isnan(found); });
  if (!is_all_nan && row.top > largest_exponent && throughout([](double x, double found) {
        return x > largest_exponent ? std::isnan(found) : found == 0;
      }))
    return Cause{.what = fmt::format("This row's largest input is {:g}, and exp() of anything over "
                                     "88.7 is too large for a float.",
                                     row.top),
                 .advice =
                     "The sum is then infinite, so each result is 0 or NaN. Subtract the row's "
                     "maximum from every input before exp().",
                 .title = "an overflow"};
  if (std::isnan(wrong.found))
    return Cause{
        .what = fmt::format("That is \"not a number\". This row's largest input is {:g}{}.",
                            row.top, row.has_masks ? ", and some are -infinity" : ""),
        .advice =
            "Look at what each maximum starts from. If that is -INFINITY, a thread that has seen "
            "nothing, or only masks, may work out infinity less infinity. If it is above every "
            "input, the sum may fall to 0. And look for an exp() of a number above 0.",
        .title = "a NaN"};

  const double factor = wrong.found / wrong.expected;
  if (columns > 1 && factor > 0 && std::isnormal(factor) && throughout([&](double x, double found) {
        return std::abs(found - factor * row.share(x)) <= 1e-5 * found + 1e-30;
      }))
    return Cause{
        .what = fmt::format("This row is in the right proportions, but adds up to {:.7g}, not 1.",
                            factor),
        .advice =
            "So the sum does not fit the maximum that is subtracted. Check that it is a float, "
            "that it counts each "
            "input once, and that it is rescaled whenever its maximum changes: within a thread, "
            "and again before the threads' sums are added.",
        .title = "a wrong sum"};
  return std::nullopt;
}

auto described(const auto& in) {
  return lesson<void(const float*, float*, std::size_t, std::size_t)>(
             "softmax", in, output("out", rows * columns), rows, columns)
      .row(columns,
           [](std::size_t row, auto in, auto /*rows*/, auto columns) {
             return [=, whole = Row(in, row, columns)](std::size_t column) {
               return whole.expected(double(in[row * columns + column]));
             };
           })
      .explain(explain);
}

const auto softmax =
    described(input("in", rows* columns).opening_with([](std::size_t i) { return 80 + 5 * i; }))
        .first(1, 3)
        .timed(16'384, 4096)
        .timed(512, 131'072)  // No multiprocessor can hold such a row.
        .yardstick("a copy", "copy")
        .benchmarked(
            {"", {{524'288, 128}, {65'536, 1024}, {16'384, 4096}, {1024, 50'257}, {512, 131'072}}});

LAB_CASES("softmax", softmax)

// Each row is of another kind. Where few inputs are left, the loss of any one shows.
void mask(std::span<float> values, std::mt19937_64& random, const Draw& draw) {
  const std::size_t length = draw["columns"];
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::size_t column = at % length;
    const bool is_end = column == 0 || column == length - 1;
    const bool is_rare = is_end || random() % (length / 16 + 2) == 0;
    const float along = float(column) / float(length);
    const float some = values[at] / 4;
    const std::array kinds{
        column >= length * 3 / 4 ? some : -INFINITY,
        column <= length / 4 ? some : -INFINITY,
        column == length - 1 ? -FLT_MAX : -INFINITY,
        is_rare ? some : -INFINITY,
        is_rare || column % 256 == 0 ? 8 * along - 1000 : -INFINITY,
        300 * along,
        -300 * along,
    };
    values[at] = kinds.at(at / length);
  }
}

const auto masked = described(input("in", rows* columns).adjusted(mask));

TEST_CASE("masks get 0, and a maximum may come late" * doctest::test_suite("answers/softmax")) {
  for (const std::size_t length : {2, 7, 128, 513, 1000, 4096, 16'385, 16'388, 70'001})
    masked.call({7, length});
  masked.call({1, columns.largest});
}

}  // namespace lab::course::lesson29
