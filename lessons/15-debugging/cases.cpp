#include <fmt/format.h>

#include "course/lesson.hpp"

namespace lab::course::lesson15 {

constexpr std::size_t edge_count = 16;
constexpr std::size_t far_edge = 20'000'000;  // As a float, the number before it is this too.
const Size n{"n", 1, 1 << 30};

// Each edge is above the one before, with room left for those after it.
void rise(std::span<int> edges, std::mt19937_64& /*random*/) {
  std::ranges::sort(edges);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    edges[i] = std::min(edges[i], std::numeric_limits<int>::max() - int(edges.size() - 1 - i));
    if (i > 0) edges[i] = std::max(edges[i], edges[i - 1] + 1);
  }
}

const auto find_bins =
    lesson<void(const int*, std::size_t, const int*, int*)>(
        "find_bins", input("values", n).opening_with([](std::size_t i) {
          return i == 70 ? far_edge - 1 : (61 + 37 * i) % 170;
        }),
        n,
        input("edges", edge_count)
            .opening_with(
                [](std::size_t i) { return i + 1 == edge_count ? far_edge : 10 * i + 10; })
            .adjusted(rise),
        output("bins", n))
        .element([](std::size_t i, auto values, auto /*n*/, auto edges) {
          const int value = values[i];
          int bin = 0;
          for (const int edge : edges) bin += edge <= value;
          return bin;
        })
        .first(100)  // The page is about this call.
        .titled("a value in the wrong bin")
        .explain([](const Wrong& wrong, auto values, auto /*n*/,
                    auto edges) -> std::optional<Cause> {
          if (wrong.is_unwritten) return std::nullopt;
          std::string listed;
          for (const int edge : edges) listed += fmt::format(" {}", edge);
          return Cause{fmt::format("values[{}] is {}, and the edges are{}.", wrong.at,
                                   values[wrong.at], listed),
                       fmt::format("To see where that came from, let the call end in the debugger "
                                   "(./lab debug 15 --no-gpu, then continue), and type "
                                   "who-wrote bins[{}].",
                                   wrong.at)};
        });

LAB_CASES("bins", find_bins)

}  // namespace lab::course::lesson15
