// What the lessons about multiplying matrices of 16-bit floats share.
#pragma once

#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::narrow_product {

inline const Size rows{"rows", 1, 1'000'000};
inline const Size inner{"inner", 8, 65'536, 8};
inline const Size columns{"columns", 8, 1'000'000, 8};

template <class In>
Real first_terms(std::size_t terms, std::size_t at, Array<In> a, Array<In> b, std::size_t inner,
                 std::size_t columns) {
  Real sum = 0;
  for (std::size_t k = 0; k < terms; ++k)
    sum += a[at / columns * inner + k] * b[at % columns * inner + k];
  return sum;
}

// c = a x transpose(b), where no matrix has over `most` elements.
template <class In, class Out>
auto multiply(std::size_t most = 2'000'000'000) {
  return lesson<void(const In*, const In*, Out*, std::size_t, std::size_t, std::size_t)>(
             "multiply", input("a", rows * inner), input("b", columns * inner),
             output("c", rows * columns), rows, inner, columns)
      .element([](std::size_t at, auto a, auto b, auto /*rows*/, auto inner, auto columns) {
        return first_terms(inner, at, a, b, inner, columns);
      })
      .multiply_adds(rows * inner * columns)
      .at_most(rows * inner, most)
      .at_most(columns * inner, most)
      .at_most(rows * columns, most)
      .advice(
          "A row of `a` or of `b` is `inner` long, and a row of `c` is `columns` long. Check each "
          "index, and that the sums start at 0.");
}

}  // namespace lab::course::narrow_product
