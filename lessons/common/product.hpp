// What the lessons about multiplying matrices share.
#pragma once

#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::product {

inline const Size rows{"rows", 1, 1'000'000};
inline const Size inner{"inner", 1, 70'000};
inline const Size columns{"columns", 1, 1'000'000};

inline Real first_terms(std::size_t terms, std::size_t at, Array<float> a, Array<float> b,
                        std::size_t inner, std::size_t columns) {
  Real sum = 0;
  for (std::size_t k = 0; k < terms; ++k)
    sum += a[at / columns * inner + k] * b[k * columns + at % columns];
  return sum;
}

inline std::optional<Cause> explain(const Wrong& wrong, Array<float> a, Array<float> b,
                                    std::size_t /*rows*/, std::size_t inner, std::size_t columns) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain) return std::nullopt;
  const std::string place =
      fmt::format("Row {}, column {}", wrong.at / columns, wrong.at % columns);
  // A slice is a multiple of four thick, and any other match would be an accident.
  for (std::size_t terms = (inner - 1) / 4 * 4; terms + 128 >= inner && terms < inner; terms -= 4)
    if (wrong.would_be(double(first_terms(terms, wrong.at, a, b, inner, columns))))
      return Cause{terms == 0
                       ? place + " has none of its products."
                       : fmt::format("{} is the sum of only the first {} of its {} products.",
                                     place, terms, inner),
                   "The last slice may be thinner than the others. It needs a turn too, with 0 in "
                   "place of what is missing."};
  return std::nullopt;
}

inline auto multiply() {
  return lesson<void(const float*, const float*, float*, std::size_t, std::size_t, std::size_t)>(
             "multiply", input("a", rows * inner), input("b", inner * columns),
             output("c", rows * columns), rows, inner, columns)
      .element([](std::size_t at, auto a, auto b, auto /*rows*/, auto inner, auto columns) {
        return first_terms(inner, at, a, b, inner, columns);
      })
      .multiply_adds(rows * inner * columns)
      .first(16, 16, 16)
      .timed(2048, 2048, 2048)
      .advice(
          "A row of `a` is `inner` long, and a row of `b` or of `c` is `columns` long. Check each "
          "index, and that the sums start at 0.")
      .explain(explain);
}

}  // namespace lab::course::product
