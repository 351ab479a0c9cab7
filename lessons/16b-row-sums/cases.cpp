#include "course/lesson.hpp"

namespace lab::course::lesson16b {

const Size rows{"rows", 1, 50'000'000};
const Size columns{"columns", 1, 50'000'000};

const auto row_sums =
    lesson<void(const float*, float*, std::size_t, std::size_t)>(
        "row_sums", input("in", rows* columns), output("out", rows), rows, columns)
        .element([](std::size_t row, auto in, auto /*rows*/, auto columns) {
          Real sum = 0;
          for (std::size_t column = 0; column < columns; ++column)
            sum += in[row * columns + column];
          return sum;
        })
        .timed(8192, 8192)
        .timed(16, 4'194'304)
        .timed(4'194'304, 16)
        .reordered(3, 300'007)
        .reordered(100'003, 7)
        .reordered(70'001, 13)
        .titled("a wrong sum")
        .advice(
            "If your code has several ways to share out the work, find which one this shape takes. "
            "Then follow one row through it on paper.");

LAB_CASES("row-sums", row_sums)

}  // namespace lab::course::lesson16b
