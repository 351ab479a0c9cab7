#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson24 {

struct Filter {
  float weights[5][5];
};

const Size rows{"rows", 0, 1'000'000};
const Size columns{"columns", 0, 1'000'000};

// No two weights are equal, so a filter that is turned or mirrored gives another answer.
Filter scrambled(float first, float step) {
  Filter filter{};
  for (int k = 0; k < 25; ++k) filter.weights[k / 5][k % 5] = first + step * float(k * 7 % 25);
  return filter;
}

// How a mistaken answer might read the contract.
struct Reading {
  bool is_transposed = false;
  bool is_turned = false;
  bool is_zero_outside = false;
};

Real filtered(std::size_t at, Array<float> in, long rows, long columns, const Filter& filter,
              Reading reading = {}) {
  Real sum = 0;
  for (long i = 0; i < 5; ++i) {
    for (long j = 0; j < 5; ++j) {
      const long row = long(at) / columns + i - 2;
      const long column = long(at) % columns + j - 2;
      const long near_row = std::clamp(row, 0L, rows - 1);
      const long near_column = std::clamp(column, 0L, columns - 1);
      if (reading.is_zero_outside && (row != near_row || column != near_column)) continue;
      const float weight = reading.is_transposed ? filter.weights[j][i]
                           : reading.is_turned   ? filter.weights[4 - i][4 - j]
                                                 : filter.weights[i][j];
      sum += Real(weight) * in[near_row * columns + near_column];
    }
  }
  return sum;
}

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t rows,
                             std::size_t columns, const Filter& filter) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain) return std::nullopt;
  const auto fits = [&](Reading reading) {
    return wrong.would_be(
        double(filtered(wrong.at, in, long(rows), long(columns), filter, reading)));
  };
  const auto cause = [&](const char* how, const char* advice) {
    return Cause{fmt::format("That is what row {}, column {} gets if {}.", wrong.at / columns,
                             wrong.at % columns, how),
                 advice};
  };
  if (fits({.is_zero_outside = true}))
    return cause("pixels beyond the edge count as 0",
                 "The nearest pixel within the image stands in for them. Clamp the row and the "
                 "column, each to its own range.");
  if (fits({.is_transposed = true}))
    return cause("the filter's two indices are swapped",
                 "In weights[i][j], i goes down the image and j goes across it.");
  if (fits({.is_turned = true}))
    return cause("the filter is turned upside down and mirrored",
                 "weights[0][0] is for the pixel that is two above and two to the left.");
  return std::nullopt;
}

const auto convolve =
    lesson<void(const float*, float*, std::size_t, std::size_t, const Filter&)>(
        "convolve", input("in", rows* columns), output("out", rows* columns), rows, columns,
        value("filter", {scrambled(1, 1), scrambled(-0.31F, 0.0273F)}))
        .element([](std::size_t at, auto in, auto rows, auto columns, auto filter) {
          return filtered(at, in, long(rows), long(columns), filter);
        })
        .at_most(rows * columns, 2'000'000'000)
        .first(8, 32)
        .timed(4096, 4096)
        .affordable(512, 768)
        .work(rows * columns, "pixels")
        .titled("a wrong pixel")
        .advice(
            "Check which pixel each cell of the tile holds, halo included, and then which row of "
            "the filter joins a row of the tile to each of a thread's sums.")
        .explain(explain)
        .yardstick("a copy", "copy")
        .benchmarked({"", {{1080, 1920}, {4096, 4096}, {8191, 8193}, {8192, 8192}}});

LAB_CASES("convolve", convolve)

}  // namespace lab::course::lesson24
