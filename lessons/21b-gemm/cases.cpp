#include "common/product.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson21b {

using product::columns;
using product::inner;
using product::rows;

const auto gemm =
    lesson<void(const float*, const float*, float*, std::size_t, std::size_t, std::size_t, float,
                float)>("gemm", input("a", rows* inner), input("b", columns* inner),
                        in_out("c", rows* columns), rows, inner, columns,
                        value("alpha", {1.5F, 1.0F, -0.3F, 0.0F}),
                        value("beta", {-0.5F, 0.0F, 1.0F}))
        .element([](std::size_t at, auto a, auto b, auto c, auto /*rows*/, auto inner, auto columns,
                    auto alpha, auto beta) {
          Real sum = 0;
          for (std::size_t k = 0; k < inner; ++k)
            sum += a[at / columns * inner + k] * b[at % columns * inner + k];
          return alpha * sum + beta * c[at];
        })
        .multiply_adds(rows * inner * columns)
        .timed(2048, 2048, 2048)
        .advice(
            "The rows of both `a` and `b` are `inner` long. Check each index, and that `alpha` "
            "scales the whole sum and `beta` the old element, once each.");

LAB_CASES("gemm", gemm)

}  // namespace lab::course::lesson21b
