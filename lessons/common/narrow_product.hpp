// What the lessons about multiplying matrices of 16-bit floats share.
#pragma once

#include <fmt/format.h>

#include "course/findings.hpp"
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
             "multiply",
             input("a", rows * inner).opening_with([](std::size_t i) { return i % 7 + 1; }),
             input("b", columns * inner).opening_with([](std::size_t i) { return i % 5 + 1; }),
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
          "index, and that the sums start at 0. If it is only a little off, check too that they "
          "stay in floats to the end, and that any rounding is to the nearest.");
}

// Fails the running row if a block takes more shared memory than a card of capability 8.6 gives.
inline void require_portable(const judge::Call& call) {
  constexpr double most_bytes = 99 * 1024;
  for (const judge::Launch& launch : call.launches) {
    const double bytes = cases::sum_in(launch.counters, {"shared_bytes"}) / double(launch.blocks);
    if (std::round(bytes) > most_bytes)
      fail({.kind = "technique",
            .title = "too much shared memory",
            .message = fmt::format("A block takes {:.1f} KB of shared memory. A card of compute "
                                   "capability 8.6 or 8.9 refuses over 99 KB.",
                                   bytes / 1024),
            .advice = "Use fewer stages, or thinner slices, or a swizzle in place of padding.",
            .locations = cases::line_of(launch.site)});
  }
}

}  // namespace lab::course::narrow_product
