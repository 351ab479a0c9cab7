#include "common/narrow_product.hpp"

namespace lab::course::lesson31 {

const auto multiply =
    narrow_product::multiply<half, float>()
        .first(16, 16, 16)
        .reordered(136, 328, 136)
        .timed(2048, 2048, 2048)
        .peer("cuBLAS")
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}});

LAB_CASES("wmma", multiply)

}  // namespace lab::course::lesson31
