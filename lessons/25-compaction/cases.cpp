#include <fmt/format.h>

#include <climits>

#include "course/lesson.hpp"
#include "support/text.hpp"

namespace lab::course::lesson25 {

const Size n{"n", 0, 1 << 30};

// More than the one a block that takes a tile's number.
std::optional<protocol::Site> frequent_atomic(const judge::Call& call) {
  for (const judge::Launch& launch : call.launches)
    for (const judge::Launch::Line& line : launch.lines)
      if (const auto atomics = line.counters.find("global_atomics");
          atomics != line.counters.end() && atomics->second > 2 * double(launch.blocks))
        return line.site;
  return std::nullopt;
}

std::optional<Cause> explain(const Wrong& wrong, Array<int> in, std::size_t /*n*/, int limit) {
  std::vector<double> kept;
  for (const int element : in)
    if (element > limit) kept.push_back(element);
  if (wrong.output == "count" && wrong.is_unwritten)
    return Cause{.what = "Nothing writes *count: it still holds the rubbish that it came with.",
                 .advice = "It must be set at every length, even if nothing is kept or n is 0.",
                 .title = "a wrong count"};
  if (wrong.output == "count" && limit < 0 && wrong.found > double(in.size()))
    return Cause{.what = "That is more elements than `in` has.",
                 .advice =
                     "A lane past the end of `in` must vote no. If it takes 0 as its value, it is "
                     "kept whenever the limit is negative, as it is here.",
                 .is_certain = true,
                 .title = "a wrong count"};
  if (wrong.output == "count")
    return Cause{.what = "`out` has every element that it should, and only their number is wrong.",
                 .advice =
                     "It is the sum of all the tiles' counts, the last one's too, and the last "
                     "block need not get the last tile. An element that equals the limit is not "
                     "kept, and a lane past the end of `in` must vote no, whatever the limit is.",
                 .title = "a wrong count"};
  if (wrong.is_unwritten) return std::nullopt;
  if (wrong.found == limit)
    return Cause{"That is equal to the limit.", "Only elements that are greater belong in `out`."};
  std::vector<double> found(kept.size());
  for (std::size_t at = 0; at < found.size(); ++at) found[at] = wrong.found_at(at);
  if (std::isnan(found.back())) return std::nullopt;
  std::ranges::sort(kept);
  std::ranges::sort(found);
  if (found != kept) return std::nullopt;
  return Cause{.what = "The right elements are kept, but in another order.",
               .advice =
                   "An element's place is the number that are kept before it in `in`. An atomic "
                   "counter cannot tell that, as it serves whoever comes first. Use a scan, "
                   "in which tiles, warps, rounds and lanes all follow the order of `in`.",
               .where = frequent_atomic(wrong.call),
               .is_certain = true,
               .title = "a lost order"};
}

// Plain values are from 1 to 9,999, so the first limit keeps half of them, and the second 1%.
const auto keep_above =
    lesson<void(const int*, std::size_t, int, int*, unsigned*, unsigned long long*)>(
        "keep_above",
        input("in", n).opening_with([](std::size_t i) { return i % 3 == 0 ? 1 : 6000 + i; }), n,
        value("limit", {5000, 9900, INT_MAX, -7, 0, INT_MIN}), output("out", n), output("count", 1),
        scratch("scratch", n / 32 + 1024))
        .reference([](auto in, auto n, auto limit, auto out, auto count) {
          for (const int element : in)
            if (element > limit) out[(*count)++] = element;
          out.ignore(*count, n);
        })
        .first(1025)
        .timed(1 << 25)
        .blocks_wait_for_each_other()
        .affordable(1 << 20)
        // Over 32 tiles, so that a tile that overtakes the others has far to look back.
        .reordered(300'007)
        .titled("a wrong element")
        .advice(
            "An element's place is the sum of what is kept by the earlier tiles, warps, rounds and "
            "lanes. See which of these begins here.")
        .explain(explain)
        .peer("cub::DeviceSelect")
        .benchmarked({"half are kept", {{1 << 16}, {1 << 20}, {1 << 24}, {1 << 26}}});

LAB_CASES("keep-above", keep_above)

}  // namespace lab::course::lesson25
