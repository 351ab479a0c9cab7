#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson19b {

const Size n{"n", 0, 1 << 30};

std::optional<Cause> explain(const Wrong& wrong, Array<int> in, std::size_t /*n*/) {
  if (wrong.is_unwritten || wrong.found > wrong.expected) return std::nullopt;
  std::size_t from = wrong.at;
  while (in[from] != wrong.expected) --from;
  if (from == wrong.at)
    return Cause{fmt::format("That leaves out in[{}] itself.", from),
                 "The maximum is inclusive: it ends with the element at its own place."};
  return Cause{fmt::format("The largest so far is in[{}], and it does not get this far.", from),
               "See what begins at this place: a thread's elements, a warp's or a tile. What is "
               "carried into it must cover everything before it, and keep its sign."};
}

const auto running_maximum =
    lesson<void(const int*, std::size_t, int*, unsigned long long*)>(
        "running_maximum", input("in", n), n, output("out", n), scratch("scratch", n / 64 + 1024))
        .reference([](auto in, auto n, auto out) {
          for (std::size_t i = 0; i < n; ++i) out[i] = i == 0 ? in[0] : std::max(out[i - 1], in[i]);
        })
        .timed(1 << 25)
        .blocks_wait_for_each_other()
        .affordable(1 << 21)
        // Over 32 tiles, so that a tile that overtakes the others has far to look back.
        .reordered(560'003)
        .titled("a wrong maximum")
        .advice(
            "Something larger than every element so far has got in. Check what stands for "
            "\"nothing yet\", and that no later element is taken too soon.")
        .explain(explain);

LAB_CASES("running-maximum", running_maximum)

}  // namespace lab::course::lesson19b
