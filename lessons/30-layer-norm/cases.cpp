#include <fmt/format.h>

#include <cfloat>

#include "course/lesson.hpp"

namespace lab::course::lesson30 {

const Size rows{"rows", 0, 1 << 24};
const Size columns{"columns", 1, 1 << 14};

constexpr Range a_million{.least = -1e6, .most = 1e6};
constexpr double roundoff = 0x1p-24;

using Numbers = Array<bfloat16>;

struct Row {
  double mean = 0;
  double variance = 0;
  double scale = 0;
  double mean_error = 0;
  double scale_error = 0;

  Row(Numbers in, std::size_t row, std::size_t columns, double epsilon) {
    std::vector<double> values(columns);
    for (std::size_t i = 0; i < columns; ++i) values[i] = double(in[row * columns + i]);
    const auto count = double(columns);
    for (const double x : values) mean += x;
    mean /= count;
    for (const double x : values) variance += (x - mean) * (x - mean) / count;
    const auto scale_for = [=](double v) { return 1 / std::sqrt(std::max(v, 0.0) + epsilon); };
    scale = scale_for(variance);

    // Any order of adding, and Welford's updates, round the mean once for each number at most.
    // Squared distances from a mean that is so far off give the error of a stable variance. It
    // grows with the mean, where that of a difference of squares grows with the mean's square.
    mean_error = (count + 8) * roundoff * std::sqrt(mean * mean + variance) + double(FLT_MIN);
    const double variance_error = mean_error * (2 * std::sqrt(variance) + mean_error);
    scale_error = std::max(scale_for(variance - variance_error) - scale,
                           scale - scale_for(variance + variance_error)) +
                  16 * roundoff * scale;
  }

  // What floats may lose on the way, and then half of the gap between two bfloat16s.
  Real expected(double x, double weight, double bias) const {
    const double value = (x - mean) * scale * weight + bias;
    const double error =
        std::abs(weight) * (mean_error * (scale + scale_error) + std::abs(x - mean) * scale_error) +
        4 * roundoff * std::abs(bias) + double(FLT_MIN);
    return Real::about(value, error + std::ldexp(1, std::ilogb(std::abs(value) + error) - 8));
  }
};

// The variance that would give the whole row as it was found, if there is one.
std::optional<double> variance_used(const Wrong& wrong, const Row& row, Numbers in, Numbers weight,
                                    Numbers bias, std::size_t columns, double epsilon) {
  const std::size_t first = wrong.at / columns * columns;
  const auto unscaled = [&](std::size_t i) {
    return (double(in[first + i]) - row.mean) * double(weight[i]);
  };
  std::size_t clearest = 0;
  for (std::size_t i = 0; i < columns; ++i)
    if (std::abs(unscaled(i)) > std::abs(unscaled(clearest))) clearest = i;
  const double scale =
      (wrong.found_at(first + clearest) - double(bias[clearest])) / unscaled(clearest);
  if (columns < 3 || scale <= 0 || !std::isnormal(scale)) return std::nullopt;
  for (std::size_t i = 0; i < columns; ++i) {
    const double found = wrong.found_at(first + i);
    if (std::isnan(found) || std::abs(found - scale * unscaled(i) - double(bias[i])) >
                                 (std::abs(found) + std::abs(double(bias[i]))) / 64)
      return std::nullopt;
  }
  return 1 / (scale * scale) - epsilon;
}

std::optional<Cause> explain(const Wrong& wrong, Numbers in, Numbers weight, Numbers bias,
                             std::size_t /*rows*/, std::size_t columns, float epsilon) {
  if (wrong.is_unwritten) return std::nullopt;
  const Row row(in, wrong.at / columns, columns, epsilon);
  const double cancelled = 16 * roundoff * row.mean * row.mean;
  const std::string facts =
      fmt::format("This row's mean is {:.6g}, and its variance {:.3g}", row.mean, row.variance);
  if (std::isnan(wrong.found) && cancelled > row.variance)
    return Cause{.what = facts + ". The result is \"not a number\".",
                 .advice =
                     "Look for the root of a variance that came out below 0, as a difference of "
                     "large squares can, and for a division by a count of 0.",
                 .title = "a NaN"};

  const std::optional<double> used = variance_used(wrong, row, in, weight, bias, columns, epsilon);
  if (const double gap = std::abs(used.value_or(row.variance) - row.variance);
      used && gap > (row.variance + epsilon) / 25)
    return Cause{
        .what = fmt::format("{}, but it is scaled as if that were {:.2g}.", facts, *used),
        .advice = gap <= cancelled
                      ? "That is as much as floats lose when they subtract squares of this size. "
                        "Subtract the mean from each number first, and then square."
                      : "Check that each number of the row counts once, that nothing past its end "
                        "does, that the squares are divided by `columns`, and that `epsilon` is "
                        "added under the root.",
        .title = "a wrong variance"};
  if (std::abs(wrong.found - wrong.expected) < std::abs(wrong.expected) / 32)
    return Cause{"It is near, but further off than one rounding to bfloat16 can explain.",
                 "Either a step is too coarse, or the mean or the variance is a little off. Keep "
                 "every step in floats, and round once, with __float2bfloat16(). Check that the "
                 "loops reach the row's last number, that both sums are divided by `columns`, and "
                 "that `epsilon` is added under the root."};
  return std::nullopt;
}

auto described(const auto& in) {
  return lesson<void(const bfloat16*, const bfloat16*, const bfloat16*, bfloat16*, std::size_t,
                     std::size_t, float)>(
             "layer_norm", in,
             input("weight", columns, a_million).opening_with([](std::size_t) { return 1; }),
             input("bias", columns, a_million).opening_with([](std::size_t) { return 0; }),
             output("out", rows * columns), rows, columns, value("epsilon", {1e-5F, 0.25F}))
      .row(columns,
           [](std::size_t row, auto in, auto weight, auto bias, auto /*rows*/, auto columns,
              auto epsilon) {
             return [=, whole = Row(in, row, columns, epsilon)](std::size_t column) {
               return whole.expected(double(in[row * columns + column]), double(weight[column]),
                                     double(bias[column]));
             };
           })
      .advice(
          "Check that the mean and the variance are of the whole row, and stay in floats, that "
          "`epsilon` is added under the root, and that `weight` and `bias` are indexed by the "
          "column.")
      .explain(explain);
}

const auto layer_norm =
    described(input("in", rows* columns, a_million).opening_with([](std::size_t i) {
      return i == 0 ? 1004 : 1000;
    }))
        .first(1, 120)
        .timed(16'384, 4096)
        .yardstick("a copy", "copy")
        .benchmarked(
            {"",
             {{131'072, 768}, {32'768, 4096}, {32'768, 4099}, {16'384, 8192}, {8192, 16'384}},
             Mix::every_bit});

LAB_CASES("layer-norm", layer_norm)

// Each row is flat but for one number. Among zeros, its loss shows however long the row is. Among
// thousands, it leaves a variance that a difference of squares cannot find.
void flatten(std::span<bfloat16> values, std::mt19937_64& random, const Draw& draw) {
  const std::size_t length = draw["columns"];
  for (std::size_t row = 0; row < draw["rows"]; ++row) {
    const float level = row % 2 == 0 ? 0 : 1000;
    const std::size_t odd_one = row < 2 ? length - 1 : row < 4 ? 0 : random() % length;
    for (std::size_t i = 0; i < length; ++i)
      values[row * length + i] = bfloat16(i == odd_one ? level + 4 : level);
  }
}

const auto nearly_flat = described(input("in", rows* columns, a_million).adjusted(flatten));

TEST_CASE("one number may hold all the variance" * doctest::test_suite("answers/layer-norm")) {
  for (const std::size_t length : {7, 48, 99, 200, 513, 520, 2056, 4104, 8200, 16'383, 16'384})
    nearly_flat.call({7, length});
}

}  // namespace lab::course::lesson30
