#include <fmt/format.h>

#include "common/balance.hpp"
#include "course/findings.hpp"
#include "course/lesson.hpp"
#include "support/text.hpp"

namespace lab::course::lesson27 {

const Size rows{"rows", 0, 1 << 22};
const Size entries{"entries", 0, 1 << 26};

constexpr std::size_t even = 0;     // The rows have about the same length.
constexpr std::size_t skewed = 1;   // One row in k has k times the usual length, or more.
constexpr std::size_t extreme = 2;  // Besides, a quarter are empty in one run, and one is huge.
const Size skew = setting("skew", {even, skewed, extreme});

void draw_starts(std::span<int> starts, std::mt19937_64& random, const Draw& draw) {
  const std::size_t count = draw["rows"];
  const std::size_t kind = draw["skew"];
  const std::size_t first_empty = count < 1000 ? random() % (count + 1) * 3 / 4 : count / 2;
  std::vector<double> shares(count);
  double total = 0;
  for (std::size_t row = 0; row < count; ++row) {
    const double chance = (double(random() >> 32) + 0.5) / 0x1p32;
    if (kind == extreme && row - first_empty < count / 4) continue;
    total += shares[row] = kind == even ? 0.75 + chance / 2 : std::min(1 / chance - 1, 1e5);
  }
  if (kind == extreme && count > 0) {
    shares[count / 3] += total / 3;
    total += total / 3;
  }
  double before = 0;
  for (std::size_t row = 0; row < count; ++row) {
    starts[row] = int(std::round(before / total * double(draw["entries"])));
    before += shares[row];
  }
  starts[count] = int(draw["entries"]);
}

// Neighbouring entries have nearby columns, as in a mesh. Otherwise reading x would take most of
// the time, whoever has which row.
void draw_columns(std::span<int> columns, std::mt19937_64& random, const Draw& draw) {
  const std::size_t width = draw["rows"];
  const std::size_t band = std::min<std::size_t>(width, 256);
  const double slope = double(width - band + 1) / double(columns.size());
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    bits = i % 8 == 0 ? random() : bits >> 8;
    columns[i] = int(double(i) * slope) + int(bits % 256 * band / 256);
  }
}

// Plain values are 1 to 3, so that even a row of millions adds up exactly, and a lost entry shows.
void coarsen(std::span<float> values, std::mt19937_64& /*random*/, const Draw& draw) {
  if (draw.mix != Mix::plain) return;
  for (float& value : values) value = float(int(4 * value) % 3 + 1);
}

std::optional<Cause> explain(const Wrong& wrong, Array<int> starts, Array<int> columns,
                             Array<float> values, std::size_t /*rows*/, std::size_t /*entries*/,
                             Array<float> x) {
  const int first = starts[wrong.at];
  const int end = starts[wrong.at + 1];
  if (first == end)
    return Cause{
        .what = fmt::format("Row {} is empty: starts[{}] and starts[{}] are both {}.", wrong.at,
                            wrong.at, wrong.at + 1, first),
        .advice = wrong.is_unwritten
                      ? "Its sum is 0, and something must write that, though no entry leads there."
                      : "Its sum is 0. The entry at its start, if there is one, belongs to a later "
                        "row."};
  if (wrong.is_unwritten) return std::nullopt;
  const std::string row =
      first + 1 == end ? fmt::format("Row {} has only entry {}", wrong.at, first)
                       : fmt::format("Row {} has entries {} to {}", wrong.at, first, end - 1);
  if (wrong.mix == Mix::plain && wrong.found < wrong.expected)
    return Cause{
        row + ", and your sum is too small.",
        "Check where each piece of the row begins and ends. If threads or blocks share "
        "it, each must add its part to a sum that starts at 0, and none may overwrite it."};
  if (wrong.mix == Mix::plain)
    return Cause{row + ".",
                 "Each of them must be counted once, and no other. Check where each piece of the "
                 "row begins and ends, and that a sum to which several add starts at 0."};
  double so_far = 0;
  for (int i = 0; i < end; ++i) so_far += std::abs(double(values[i]) * double(x[columns[i]]));
  if (so_far < 1e38 && !(std::abs(wrong.found - wrong.expected) < so_far * 0x1p-18))
    return std::nullopt;
  return Cause{row + ". Rounding within the row cannot explain the error.",
               "Keep every step in float, and let no other row into this one's sum. The difference "
               "of two running totals, as from a scan, carries the errors of all rows before."};
}

// The first call has the matrix that the page shows.
auto from(std::vector<int> numbers) {
  return [numbers = std::move(numbers)](std::size_t i) { return numbers.at(i); };
}

const auto multiply_sparse =
    lesson<void(const int*, const int*, const float*, std::size_t, std::size_t, const float*,
                float*, int*)>(
        "multiply_sparse",
        input("starts", rows + 1, {.least = 0, .most = 0})
            .opening_with(from({0, 2, 2, 5, 6}))
            .adjusted(draw_starts),
        input("columns", entries, {.least = 0, .most = 0})
            .opening_with(from({0, 2, 0, 1, 3, 2}))
            .adjusted(draw_columns),
        input("values", entries).opening_with(from({5, 1, 2, 7, 3, 4})).adjusted(coarsen), rows,
        entries, input("x", rows).opening_with(from({1, 2, 3, 4})).adjusted(coarsen),
        output("y", rows), scratch("scratch", (rows + entries) / 8 + 4096))
        .varied_by(skew)
        .at_most(entries - rows * entries, 0)  // With no row, there is no entry.
        .element([](std::size_t row, auto starts, auto columns, auto values, auto /*rows*/,
                    auto /*entries*/, auto x) {
          Real sum = 0;
          for (int i = starts[row], end = starts[row + 1]; i < end; ++i)
            sum += values[i] * x[columns[i]];
          return sum;
        })
        .work(rows + entries, "rows and entries")
        .first(4, 6, skewed)
        .first(5000, 0, even)
        .timed(1 << 22, 1 << 26, even)
        .timed(1 << 22, 1 << 26, extreme)
        .never_sampled()  // A sample of blocks says nothing of uneven work.
        .affordable(1 << 16, 1 << 20, even)
        .awkward(1'000'003, 3'000'017, extreme)
        .reordered(20'011, 30'011, extreme)
        .reordered(1501, 50'021, skewed)
        .titled("a wrong sum")
        .advice("Each entry of the row must be counted once, and no other.")
        .explain(explain)
        .peer("cuSPARSE")
        .benchmarked({"even rows", {{1 << 16, 1 << 20, even}, {1 << 22, 1 << 26, even}}})
        .benchmarked({"skewed rows", {{1 << 16, 1 << 20, skewed}, {1 << 22, 1 << 26, skewed}}})
        .benchmarked({"a huge row, and a run of empty ones", {{1 << 22, 1 << 26, extreme}}});

LAB_CASES("multiply_sparse", multiply_sparse)

void require_balance(const Sides& shape, const std::string& matrix, const std::string& advice) {
  constexpr double most_us = 60;
  balance::require_even(multiply_sparse.call(shape), most_us, matrix, advice);
}

TEST_SUITE("technique/multiply_sparse") {
  TEST_CASE("a long row is shared among blocks") {
    require_balance({2, 1 << 21, even}, "two rows of a million entries",
                    "Give each block a tile of the same size, even if it lies within one row.");
  }

  TEST_CASE("a run of empty rows is shared among blocks") {
    require_balance({1 << 20, 5, even}, "a million rows and only five entries",
                    "An empty row is work too, so count rows as well as entries in a tile.");
  }

  // Only code that shares the work out can be simulated at this size in good time.
  TEST_CASE("a large matrix is multiplied") { multiply_sparse.call({1 << 20, 1 << 25, extreme}); }
}

}  // namespace lab::course::lesson27
