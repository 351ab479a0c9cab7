#include "course/lesson.hpp"

namespace lab::course::lesson08b {

const Size n{"n", 0, 1 << 30};

const auto dot =
    lesson<void(const float*, const float*, std::size_t, float*, float*)>(
        "dot", input("a", n), input("b", n), n, output("out", 1), scratch("scratch", n / 16 + 4096))
        .reference([](auto a, auto b, auto n, auto out) {
          for (std::size_t i = 0; i < n; ++i) *out += a[i] * b[i];
        })
        .timed(1 << 25)
        .titled("a wrong sum")
        .advice(
            "A product is lost or added twice on the way. Follow one warp through its shuffles on "
            "paper, then the warps of a block, and then the blocks.");

LAB_CASES("dot-product", dot)

}  // namespace lab::course::lesson08b
