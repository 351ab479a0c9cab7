#include "common/narrow_product.hpp"

namespace lab::course::lesson33b {

using narrow_product::columns;
using narrow_product::inner;
using narrow_product::rows;

constexpr std::size_t most_elements = 2'000'000'000;

// The same as x / (1 + exp(-x)). No step of this form overflows, and its tolerance admits both.
Real silu(const Real& x) { return x * (1 + tanh(x / 2)) / 2; }

// One element could match by accident, so a run of them must.
std::optional<Cause> explain(const Wrong& wrong, Array<bfloat16> a, Array<bfloat16> b,
                             Array<bfloat16> bias, std::size_t rows, std::size_t inner,
                             std::size_t columns) {
  constexpr std::size_t run = 16;
  if (rows * columns < run || !std::isfinite(wrong.found)) return std::nullopt;
  const auto is_rounded_twice = [&](std::size_t at) {
    const auto product = double(narrow_product::first_terms(inner, at, a, b, inner, columns));
    const auto rounded = double(scalar_of<bfloat16>().rounded(product));
    const auto result = double(silu(rounded + bias[at % columns]));
    return std::abs(wrong.found_at(at) - result) <= std::abs(result) / 250 + 1e-6;
  };
  const std::size_t first = std::min(wrong.at, rows * columns - run);
  for (std::size_t at = first; at < first + run; ++at)
    if (!is_rounded_twice(at)) return std::nullopt;
  return Cause{"It is as if the product had been rounded to a bfloat16 before the bias was added.",
               "Keep the sum in a float until the bias and the activation are done."};
}

// Plain values make sums so large that SiLU leaves them as they are. These reach its bend.
template <int Period>
Number around_zero(std::size_t i) {
  return (Number(i % Period) - Number(Period - 1) / 2) / 2;
}

const auto layer =
    lesson<void(const bfloat16*, const bfloat16*, const bfloat16*, bfloat16*, std::size_t,
                std::size_t, std::size_t)>("layer",
                                           input("a", rows* inner).opening_with(around_zero<7>),
                                           input("b", columns* inner).opening_with(around_zero<5>),
                                           input("bias", columns).opening_with(around_zero<9>),
                                           output("c", rows* columns), rows, inner, columns)
        .element(
            [](std::size_t at, auto a, auto b, auto bias, auto /*rows*/, auto inner, auto columns) {
              return silu(narrow_product::first_terms(inner, at, a, b, inner, columns) +
                          bias[at % columns]);
            })
        .multiply_adds(rows * inner * columns)
        .at_most(rows * inner, most_elements)
        .at_most(columns * inner, most_elements)
        .at_most(rows * columns, most_elements)
        .first(16, 16, 16)
        .reordered(136, 584, 136)
        .timed(2048, 2048, 2048)
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}})
        .advice(
            "A row of `a` or of `b` is `inner` long. Check each index, that the bias is that of "
            "the element's column in `c`, that it is added once, and that the activation comes "
            "after it, and is x / (1 + exp(-x)).")
        .explain(explain);

LAB_CASES("layer", layer)

TEST_SUITE("technique/layer") {
  TEST_CASE("the stages fit every card that has cp.async") {
    narrow_product::require_portable(layer.timed_call());
  }
}

}  // namespace lab::course::lesson33b
