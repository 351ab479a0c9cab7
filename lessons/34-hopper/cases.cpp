#include "common/narrow_product.hpp"

namespace lab::course::lesson34 {

using narrow_product::columns;
using narrow_product::inner;
using narrow_product::rows;

// A block that stays for many tiles is simulated whole, so the limits are lower than lesson 33's.
const auto multiply =
    narrow_product::multiply<bfloat16, bfloat16>(1 << 28)
        .at_most(rows, 1 << 17)
        .at_most(inner, 1 << 14)
        .at_most(columns, 1 << 17)
        .first(16, 16, 16)
        .first(72, 1096, 136)  // Over twice round a ring of eight stages.
        .first(17'000, 8, 8)   // More tiles than multiprocessors.
        .awkward(2300, 136, 264)
        .timed(4096, 4096, 4096)
        .peer("cuBLAS")
        .benchmarked(
            {"",
             {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}, {8192, 8192, 8192}},
             Mix::every_bit});

LAB_CASES("hopper", multiply)

}  // namespace lab::course::lesson34
