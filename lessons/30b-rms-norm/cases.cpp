#include <fmt/format.h>

#include <cfloat>

#include "course/lesson.hpp"

namespace lab::course::lesson30b {

const Size rows{"rows", 0, 1 << 24};
const Size columns{"columns", 1, 1 << 14};

constexpr Range a_million{.least = -1e6, .most = 1e6};
constexpr double roundoff = 0x1p-24;

using Numbers = Array<bfloat16>;

struct Row {
  std::vector<double> sums;
  double scale = 0;

  Row(Numbers in, Numbers residual, std::size_t row, std::size_t columns, double epsilon,
      bool is_rounded = true) {
    double squares = 0;
    for (std::size_t at = row * columns; at < (row + 1) * columns; ++at) {
      const double sum = double(in[at]) + double(residual[at]);
      sums.push_back(is_rounded ? double(bfloat16(sum)) : sum);
      squares += sums.back() * sums.back();
    }
    scale = 1 / std::sqrt(squares / double(columns) + epsilon);
  }

  double value(std::size_t column, double weight) const { return sums[column] * scale * weight; }

  // Any order of adding rounds a square once for each other at most, and the root halves that. Then
  // comes half of the gap between two bfloat16s.
  double tolerance(double value) const {
    const double error =
        (double(sums.size()) / 2 + 32) * roundoff * std::abs(value) + double(FLT_MIN);
    return error + std::ldexp(1, std::ilogb(std::abs(value) + error) - 8);
  }
};

std::optional<Cause> explain(const Wrong& wrong, Numbers in, Numbers residual, Numbers weight,
                             std::size_t /*rows*/, std::size_t columns, float epsilon) {
  if (wrong.is_unwritten) return std::nullopt;
  if (wrong.output == "residual") {
    if (wrong.found != double(residual[wrong.at])) return std::nullopt;
    if (columns > 8 && wrong.at % columns == columns / 8 * 8)
      return Cause{
          "That is what it held before the call. It is the first number after the row's last whole "
          "pack of 8.",
          "Use packs of 8 only if columns % 8 == 0, and single numbers otherwise."};
    return Cause{"That is what it held before the call.",
                 "`residual` is an output too. Store each sum there, for the next layer to use, "
                 "and check that the loop reaches every column."};
  }
  const std::size_t first = wrong.at / columns * columns;
  const Row unrounded(in, residual, wrong.at / columns, columns, epsilon, false);
  bool fits_unrounded = true;
  for (std::size_t i = 0; i < columns; ++i) {
    const double value = unrounded.value(i, double(weight[i]));
    fits_unrounded &= std::abs(wrong.found_at(first + i) - value) <= unrounded.tolerance(value);
  }
  if (fits_unrounded)
    return Cause{"This row is as it would be if its sums had not been rounded to bfloat16.",
                 "Fusing two kernels should not change their answer. Round each sum, store it in "
                 "`residual`, and go on with the rounded number."};
  if (std::abs(wrong.found - wrong.expected) < 4 * wrong.tolerance)
    return Cause{"It is near, but further off than the contract's roundings can explain.",
                 "Round each sum once, for `residual`, and go on with the rounded number. Keep "
                 "every later step in floats, and round the result once, with __float2bfloat16(). "
                 "If you do, check the scale: every square counts once, the sum is divided by "
                 "`columns`, and `epsilon` is added under the root."};

  const Row row(in, residual, wrong.at / columns, columns, epsilon);
  const double factor = wrong.found / wrong.expected;
  bool is_in_proportion = columns > 1 && factor > 0 && std::isnormal(factor);
  for (std::size_t i = 0; i < columns; ++i) {
    const double value = factor * row.value(i, double(weight[i]));
    is_in_proportion &= std::abs(wrong.found_at(first + i) - value) <= std::abs(value) / 64;
  }
  if (is_in_proportion)
    return Cause{
        fmt::format("The whole row is {:.3g} times what it should be, so its scale is wrong.",
                    factor),
        "Check that every square of the row counts once, in a float, that the sum is divided by "
        "`columns`, and that `epsilon` is added under the root."};
  return std::nullopt;
}

auto described(const auto& in, const auto& residual) {
  return lesson<void(const bfloat16*, bfloat16*, const bfloat16*, bfloat16*, std::size_t,
                     std::size_t, float)>(
             "add_rms_norm", in, residual, input("weight", columns, a_million),
             output("out", rows * columns), rows, columns, value("epsilon", {1e-5F, 0.25F}))
      .row(columns,
           [](std::size_t row, auto in, auto residual, auto weight, auto /*rows*/, auto columns,
              auto epsilon) {
             const auto whole = std::make_shared<Row>(in, residual, row, columns, epsilon);
             return std::tuple([=](std::size_t column) { return whole->sums[column]; },
                               [=](std::size_t column) {
                                 const double value = whole->value(column, double(weight[column]));
                                 return Real::about(value, whole->tolerance(value));
                               });
           })
      .explain(explain);
}

const auto add_rms_norm =
    described(input("in", rows* columns, a_million), in_out("residual", rows* columns, a_million))
        .timed(16'384, 4096)
        .yardstick("a copy", "copy")
        .benchmarked({"",
                      {{65'536, 768}, {16'384, 4096}, {16'384, 4099}, {8192, 8192}, {4096, 16'384}},
                      Mix::every_bit});

LAB_CASES("rms-norm", add_rms_norm)

// One number outweighs the rest of its row, so its loss shows however long the row is.
void add_outliers(std::span<bfloat16> values, std::mt19937_64& random, const Draw& draw) {
  const std::size_t length = draw["columns"];
  for (std::size_t row = 0; row < draw["rows"]; ++row) {
    const std::size_t column = row == 0 ? length - 1 : row == 1 ? 0 : random() % length;
    values[row * length + column] = bfloat16(3000);
  }
}

const auto with_outliers = described(input("in", rows* columns, a_million).adjusted(add_outliers),
                                     in_out("residual", rows* columns, a_million));

TEST_CASE("one number may outweigh its row" * doctest::test_suite("answers/rms-norm")) {
  for (const std::size_t length : {48, 513, 520, 2056, 4104, 8200, 16'383, 16'384})
    with_outliers.call({5, length});
}

}  // namespace lab::course::lesson30b
