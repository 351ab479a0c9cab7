#include "course/lesson.hpp"

using namespace lab::course;

const Size rows{"rows", 1, 40'000};
const Size inner{"inner", 1, 40'000};
const Size columns{"columns", 1, 40'000};

const auto multiply = lesson<void(const half*, const half*, float*, int, int, int)>(
                          "multiply", input("a", rows* inner), input("b", inner* columns),
                          output("c", rows* columns), rows, inner, columns)
                          .element([](std::size_t at, auto a, auto b, int /*rows*/,
                                      std::size_t inner, std::size_t columns) {
                            Real sum = 0;
                            for (std::size_t k = 0; k < inner; ++k)
                              sum += a[at / columns * inner + k] * b[k * columns + at % columns];
                            return sum;
                          })
                          .multiply_adds(rows * inner * columns)
                          .timed(2048, 2048, 2048);

LAB_CASES("40-tensor-cores", multiply)
