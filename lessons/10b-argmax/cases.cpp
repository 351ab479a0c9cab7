#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson10b {

const Size n{"n", 1, 1 << 30};

std::optional<Cause> explain(const Wrong& wrong, Array<float> in, std::size_t n) {
  if (wrong.is_unwritten) return std::nullopt;
  if (wrong.found >= double(n))
    return Cause{"That is not an index of `in`.",
                 "A thread with no element, or one whose elements never beat its starting value, "
                 "has a placeholder for an index. Make sure that any real element wins over it."};
  const auto found = std::size_t(wrong.found);
  const auto expected = std::size_t(wrong.expected);
  if (in[found] != in[expected]) return std::nullopt;
  return Cause{
      fmt::format("in[{}] and in[{}] are both {}, and of equal elements the lowest index wins.",
                  expected, found, float(in[found])),
      "Every step that compares two candidates must look at their indices when their values are "
      "equal. The one on the left need not have the lower index."};
}

const auto argmax =
    lesson<void(const float*, std::size_t, std::size_t*, unsigned long long*)>(
        "argmax", input("in", n), n, output("out", 1), scratch("scratch", n / 16 + 4096))
        .reference([](auto in, auto n, auto out) {
          std::size_t best = 0;
          float largest = float(in[0]);
          for (std::size_t i = 1; i < n; ++i) {
            if (float(in[i]) <= largest) continue;
            largest = float(in[i]);
            best = i;
          }
          *out = best;
        })
        .timed(1 << 26)
        .reordered(700'001)
        .titled("a wrong index")
        .advice("A value and its index must travel together, through every step.")
        .explain(explain);

LAB_CASES("argmax", argmax)

}  // namespace lab::course::lesson10b
