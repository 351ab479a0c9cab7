#include "common/product.hpp"

namespace lab::course::lesson21 {

constexpr std::size_t most_elements = 2'000'000'000;

const auto multiply = product::multiply()
                          .at_most(product::rows * product::inner, most_elements)
                          .at_most(product::inner * product::columns, most_elements)
                          .at_most(product::rows * product::columns, most_elements)
                          .peer("cuBLAS")
                          .benchmarked({"",
                                        {{256, 256, 256},
                                         {512, 512, 512},
                                         {1024, 1024, 1024},
                                         {2048, 2048, 2048},
                                         {4096, 4096, 4096}}});

LAB_CASES("multiply", multiply)

}  // namespace lab::course::lesson21
