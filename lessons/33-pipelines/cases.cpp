#include "common/narrow_product.hpp"

namespace lab::course::lesson33 {

const auto multiply =
    narrow_product::multiply<bfloat16, bfloat16>()
        .first(16, 16, 16)
        .reordered(136, 584, 136)  // Three times round a ring of three stages.
        .timed(2048, 2048, 2048)
        .advice(
            "Check that each slice, the last one too, is multiplied once, from the stage that it "
            "was copied to. Slice n starts at column n * depth of `a` and of `b`. If it is only a "
            "little off, check that the sums stay in floats, and are rounded once, to the nearest.")
        .peer("cuBLAS")
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}});

LAB_CASES("pipeline", multiply)

TEST_SUITE("technique/pipeline") {
  TEST_CASE("the stages fit every card that has cp.async") {
    narrow_product::require_portable(multiply.timed_call());
  }
}

}  // namespace lab::course::lesson33
