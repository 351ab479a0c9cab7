#include "common/product.hpp"

namespace lab::course::lesson21 {

const auto multiply = product::multiply().peer("cuBLAS").benchmarked({"",
                                                                      {{256, 256, 256},
                                                                       {512, 512, 512},
                                                                       {1024, 1024, 1024},
                                                                       {2048, 2048, 2048},
                                                                       {4096, 4096, 4096}}});

LAB_CASES("multiply", multiply)

}  // namespace lab::course::lesson21
