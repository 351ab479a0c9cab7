#include "common/narrow_product.hpp"
#include "course/budgets.hpp"

namespace lab::course::lesson32 {

// What an element comes to if the top right and bottom left quarters of each 16 x 16 of a change
// places.
double with_quarters_swapped(std::size_t row, std::size_t column, Array<bfloat16> a,
                             Array<bfloat16> b, std::size_t inner) {
  double sum = 0;
  for (std::size_t k = 0; k < inner; ++k) {
    const std::size_t swap = (row ^ k) & 8;
    sum += double(a[(row ^ swap) * inner + (k ^ swap)]) * double(b[column * inner + k]);
  }
  return sum;
}

std::optional<Cause> explain(const Wrong& wrong, Array<bfloat16> a, Array<bfloat16> b,
                             std::size_t rows, std::size_t inner, std::size_t columns) {
  if (wrong.mix != Mix::plain || rows != 16 || inner != 16) return std::nullopt;
  for (std::size_t at = 0; at < rows * columns; ++at) {
    const double swapped = with_quarters_swapped(at / columns, at % columns, a, b, inner);
    if (!(std::abs(wrong.found_at(at) - swapped) <= swapped / 256)) return std::nullopt;
  }
  return Cause{
      "All of `c` is as if the top right and bottom left quarters of `a` had changed places.",
      "A fragment of `a` goes down before it goes across. Its four registers are the top "
      "left, bottom left, top right and bottom right."};
}

const auto multiply =
    narrow_product::multiply<bfloat16, bfloat16>()
        .first(16, 16, 16)
        .reordered(136, 328, 136)
        .timed(2048, 2048, 2048)
        .advice(
            "Check which row and chunk each lane names, and which parts go to each mma.sync. A "
            "swizzle must be the same where a chunk is written and where it is read. If it is only "
            "a little off, check that the sums stay in floats, and are rounded once, to the "
            "nearest.")
        .explain(explain)
        .peer("cuBLAS")
        .benchmarked({"", {{1024, 1024, 1024}, {2048, 2048, 2048}, {4096, 4096, 4096}}});

LAB_CASES("fragments", multiply)

TEST_SUITE("technique/fragments") {
  TEST_CASE("the fragments are not wmma's") {
    const judge::Launch& launch = cases::largest_launch(multiply.timed_call());
    const double products = cases::sum_in(launch.counters, {"matrix_multiply_adds"});
    const double instructions = cases::sum_in(launch.counters, {"matrix_instructions"});
    if (instructions > 0 && std::abs(products / instructions - 4096) < 1)
      fail({.kind = "technique",
            .title = "wmma in place of mma.sync",
            .message = "Each matrix instruction here does 4,096 multiply-adds, as wmma's do.",
            .advice = "This lesson is about the layout that wmma hides. Use mma.sync's m16n8k16.",
            .locations = cases::costliest_line(multiply.timed_call(), {"matrix_instructions"})});
  }
}

}  // namespace lab::course::lesson32
