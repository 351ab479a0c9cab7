#include "common/narrow_product.hpp"

namespace lab::course::lesson31 {

const auto multiply =
    narrow_product::multiply<half, float>()
        .first(16, 16, 16)
        .reordered(136, 328, 136)
        .timed(2048, 2048, 2048)
        .advice(
            "Check that `a`'s fragments are row_major and `b`'s col_major, and each load's and "
            "store's corner and pitch. The sums must start at 0, and stay in floats. A row of `a` "
            "or of `b` is `inner` long, and a row of `c` is `columns` long.")
        .peer("cuBLAS")
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}});

LAB_CASES("wmma", multiply)

}  // namespace lab::course::lesson31
