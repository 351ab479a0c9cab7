#include <fmt/format.h>

#include "course/lesson.hpp"
#include "support/text.hpp"

namespace lab::course::lesson19 {

const Size n{"n", 0, 1 << 30};

std::optional<protocol::Site> first_shuffle(const judge::Call& call) {
  for (const judge::Launch& launch : call.launches)
    for (const judge::Launch::Line& line : launch.lines)
      if (line.counters.contains("shuffles")) return line.site;
  return std::nullopt;
}

std::optional<Cause> explain(const Wrong& wrong, Array<unsigned> in, std::size_t /*n*/) {
  if (wrong.is_unwritten || wrong.mix != Mix::plain) return std::nullopt;
  const auto expected = unsigned(wrong.expected);
  const auto found = unsigned(wrong.found);
  if (found == expected - in[wrong.at])
    return Cause{fmt::format("That leaves out in[{}] itself.", wrong.at),
                 "This scan is inclusive: each sum ends with the element at its own place."};
  if (found > expected && expected != 0 && found % expected == 0)
    return Cause{fmt::format("That is exactly {} times the sum.", found / expected),
                 "Something is added to itself. A shuffle from before the start of the warp gives "
                 "a lane its own value back. Let every lane shuffle, but let only those with a "
                 "lane that far before them add.",
                 first_shuffle(wrong.call)};
  // The sums before it are right.
  for (std::size_t at = 0; at < wrong.at; ++at)
    if (wrong.found_at(at) == expected - found)
      return Cause{
          fmt::format("That leaves out the first {} elements.", support::grouped(at + 1)),
          "Each warp and each tile must add the sum of all that lies before it, however far back."};
  return std::nullopt;
}

const auto scan =
    lesson<void(const unsigned*, std::size_t, unsigned*, unsigned long long*)>(
        "scan", input("in", n), n, output("out", n), scratch("scratch", n / 64 + 1024))
        .reference([](auto in, auto n, auto out) {
          unsigned sum = 0;
          for (std::size_t i = 0; i < n; ++i) out[i] = sum += in[i];
        })
        .timed(1 << 25)
        .blocks_wait_for_each_other()
        .affordable(1 << 21)
        // Over 32 tiles, so that a tile that overtakes the others has far to look back.
        .reordered(560'003)
        .titled("a wrong sum")
        .advice(
            "See what begins at this place: a thread's elements, a warp's or a tile. The sum that "
            "is carried into it is wrong.")
        .explain(explain)
        .peer("cub::DeviceScan")
        .benchmarked({"",
                      {{1 << 12},
                       {1 << 14},
                       {1 << 16},
                       {1 << 18},
                       {1 << 20},
                       {1 << 22},
                       {1 << 24},
                       {1 << 26},
                       {1 << 28}}});

LAB_CASES("scan", scan)

}  // namespace lab::course::lesson19
