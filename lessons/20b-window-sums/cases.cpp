#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson20b {

const Size n{"n", 1, 1 << 26};
const Size radius = setting("radius", {32, 1, 0, 256, 5});

void reference(Array<unsigned> in, const Results<unsigned>& out, std::size_t n, unsigned radius) {
  unsigned sum = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(radius, n); ++i) sum += in[i];
  for (std::size_t i = 0; i < n; ++i) {
    if (i + radius < n) sum += in[i + radius];
    out[i] = sum;
    if (i >= radius) sum -= in[i - radius];
  }
}

std::optional<Cause> explain(const Wrong& wrong, Array<unsigned> in, std::size_t n,
                             unsigned radius) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain) return std::nullopt;
  const std::size_t last = std::min(wrong.at + radius, n - 1);
  if (last > wrong.at && unsigned(wrong.found) + in[last] == wrong.expected)
    return Cause{fmt::format("That leaves out in[{}], the last of its window.", last),
                 "A window includes both its ends. At the end of a chunk it reaches into the next, "
                 "so the kernel must test against n, and not against the chunk's end."};
  return std::nullopt;
}

const auto window_sums =
    lesson<void(const unsigned*, unsigned*, std::size_t, unsigned, unsigned*, unsigned*)>(
        "window_sums", input("in", n).on_host(), output("out", n).on_host(), n, radius,
        scratch("in_on_device", n), scratch("out_on_device", n))
        .reference(reference)
        .allocated_by("allocate_on_host")
        .affordable(1 << 15)
        // The last chunk may be shorter than the radius.
        .reordered(65'537, 256)
        .reordered((1 << 21) + 1, 2)
        .awkward(8'500'003, 1)
        .timed(1 << 25)
        .titled("a wrong sum")
        .advice(
            "See whether this place is near the edge of a chunk, a block or the array. Its window "
            "needs `radius` elements on each side.")
        .explain(explain);

LAB_CASES("window-sums", window_sums)

TEST_SUITE("technique/window-sums") {
  TEST_CASE("uploads, kernels and downloads overlap") { window_sums.check_overlap(1.4); }
}

}  // namespace lab::course::lesson20b
