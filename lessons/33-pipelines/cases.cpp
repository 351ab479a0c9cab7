#include "common/narrow_product.hpp"

namespace lab::course::lesson33 {

const auto multiply =
    narrow_product::multiply<bfloat16, bfloat16>()
        .first(16, 16, 16)
        .reordered(136, 584, 136)  // Three times round a ring of three stages.
        .timed(2048, 2048, 2048)
        .peer("cuBLAS")
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}});

LAB_CASES("pipeline", multiply)

TEST_SUITE("technique/pipeline") {
  TEST_CASE("the stages fit every card that has cp.async") {
    narrow_product::require_portable(multiply.timed_call());
  }
}

}  // namespace lab::course::lesson33
