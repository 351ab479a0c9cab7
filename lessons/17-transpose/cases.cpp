#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson17 {

const Size rows{"rows", 0, 1'000'000};
const Size columns{"columns", 0, 1'000'000};

// The element with the two places within its tile swapped, if that is the one that was found.
std::optional<std::pair<std::size_t, std::size_t>> turned_back_from(
    const Wrong& wrong, Array<float> in, std::size_t rows, std::size_t columns, std::size_t row,
    std::size_t column) {
  for (const std::size_t side : {8, 16, 32, 64, 128}) {
    const std::size_t other_row = row / side * side + column % side;
    const std::size_t other_column = column / side * side + row % side;
    if (other_row < rows && other_column < columns &&
        double(in[other_row * columns + other_column]) == wrong.found)
      return std::pair(other_row, other_column);
  }
  return std::nullopt;
}

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t rows,
                             std::size_t columns) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain || wrong.call.is_sampled() ||
      wrong.found == std::trunc(wrong.expected))
    return std::nullopt;
  const std::size_t row = wrong.at % rows;
  const std::size_t column = wrong.at / rows;
  const std::string wanted =
      fmt::format("This place is for row {}, column {} of `in`", row, column);
  if (const auto from = turned_back_from(wrong, in, rows, columns, row, column))
    return Cause{fmt::format("{}, and holds row {}, column {}: it is copied, but not transposed.",
                             wanted, from->first, from->second),
                 "The row and the column must change places once. With a tile, a thread must read "
                 "it with its two indices the other way round from how it wrote it: tile[y][x] "
                 "going in, and tile[x][y] coming out."};
  std::vector<std::size_t> homes;
  for (std::size_t at = 0; at < in.size(); ++at)
    if (double(in[at]) == wrong.found) homes.push_back(at);
  if (homes.empty())
    return Cause{
        wanted + ", and holds a number that is nowhere in `in`.",
        "The test on the store must let through just the cells that the load filled. Check it, and "
        "the store's index, against the shape of `out`: `columns` rows, each `rows` long."};
  if (homes.size() > 1) return std::nullopt;
  return Cause{
      fmt::format("{}, and holds row {}, column {}.", wanted, homes[0] / columns,
                  homes[0] % columns),
      std::string("An element's index is its row times the length of a row, plus its column.") +
          (rows == columns ? "" : " The rows of `in` and of `out` differ in length.")};
}

std::vector<Sides> squares(std::size_t least, std::size_t most, std::size_t skew) {
  std::vector<Sides> shapes;
  for (std::size_t side = least; side <= most; side *= 2)
    shapes.push_back({side - skew, side + skew});
  return shapes;
}

const auto transpose =
    lesson<void(const float*, float*, std::size_t, std::size_t)>(
        "transpose", input("in", rows* columns), output("out", rows* columns), rows, columns)
        .element([](std::size_t at, auto in, auto rows, auto columns) {
          return in[at % rows * columns + at / rows];
        })
        .at_most(rows * columns, 2'000'000'000)
        .timed(4096, 4096)
        .explain(explain)
        .yardstick("a copy", "copy")
        .benchmarked({"squares", squares(256, 16384, 0)})
        // Their rows begin in the middle of a sector.
        .benchmarked({"odd sides", squares(2048, 8192, 1)});

LAB_CASES("transpose", transpose)

}  // namespace lab::course::lesson17
