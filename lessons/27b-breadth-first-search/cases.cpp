#include <fmt/format.h>

#include "common/balance.hpp"
#include "course/budgets.hpp"
#include "course/lesson.hpp"
#include "support/text.hpp"

namespace lab::course::lesson27b {

const Size vertices{"vertices", 1, 1 << 20};
const Size edges{"edges", 0, 1 << 24};
// 0 is a web of random edges, with hubs. Any other graph has up to so many layers.
const Size layers = setting("layers", {0, 9});

constexpr std::size_t deepest = 500;

// `starts` and `neighbours` are drawn one after the other, and each works its part out from this.
// A vertex's place is how far it lies after the source, going round.
class Graph {
 public:
  explicit Graph(const Draw& draw)
      : vertices_(draw["vertices"]),
        edges_(draw["edges"]),
        layers_(draw["layers"]),
        width_(layers_ == 0
                   ? 0
                   : std::max<std::size_t>(std::min(vertices_ * 7 / 8, edges_ / 2) / layers_, 1)),
        reached_(std::min({1 + width_ * layers_, vertices_, edges_ + 1})),
        seed_(cases::random_for(vertices_ + edges_, unsigned(draw.mix))()) {}

  std::vector<int> starts() const {
    std::vector<double> shares(vertices_);
    std::mt19937_64 random(seed_);
    double total = 0;
    for (double& share : shares) {
      // In a web, one vertex in k has k times the usual number of edges, or more.
      const double rarity = 0x1p32 / double((random() >> 32) + 1);
      total += share = layers_ == 0 ? std::min(rarity - 1, 1e4) : 1;
    }
    if (layers_ == 0) {
      shares[vertex_at(0)] += total / 64;
      shares[vertex_at(hub_place())] += total / 3;
      total += total / 64 + total / 3;
    }
    std::size_t spare = edges_;
    for (std::size_t place = 0; place < vertices_; ++place) spare -= leading_edges(place);
    std::vector<int> starts(vertices_ + 1, int(edges_));
    double before = 0;
    for (std::size_t v = 0, leading = 0; v < vertices_; ++v) {
      starts[v] = int(leading + std::min(std::size_t(before / total * double(spare)), spare));
      before += shares[v];
      leading += leading_edges(place_of(v));
    }
    return starts;
  }

  void fill(std::span<int> neighbours, std::mt19937_64& random) const {
    const std::vector<int> first = starts();
    for (std::size_t v = 0; v < vertices_; ++v) {
      const std::size_t place = place_of(v);
      // In layers, no edge skips one, and none leads in from outside them.
      const std::size_t choices =
          layers_ == 0 || place >= reached_ ? vertices_ : std::min(place + width_ + 1, reached_);
      const std::size_t leading = leading_edges(place);
      for (std::size_t e = first[v], k = 0; e < std::size_t(first[v + 1]); ++e, ++k) {
        const std::uint64_t bits = random();
        std::size_t target = (bits >> 32) * choices >> 32;
        if (layers_ == 0 && target % 16 == 15) target = place;  // Nothing else leads to those.
        if (k < leading) target = layers_ == 0 ? hub_place() : place == 0 ? k + 1 : place + width_;
        const bool repeats = k > leading && bits % 16 == 0;
        neighbours[e] = repeats ? neighbours[e - 1] : int(vertex_at(target));
      }
    }
  }

 private:
  std::size_t vertex_at(std::size_t place) const {
    const std::size_t vertex = place + vertices_ / 3;
    return vertex < vertices_ ? vertex : vertex - vertices_;
  }
  std::size_t place_of(std::size_t vertex) const {
    return (vertex + vertices_ - vertices_ / 3) % vertices_;
  }
  std::size_t hub_place() const { return vertices_ / 4; }
  // The edges that are not left to chance: to the hub, or straight on to the next layer.
  std::size_t leading_edges(std::size_t place) const {
    if (layers_ == 0) return place == 0 && edges_ > 0 ? 1 : 0;
    if (place == 0) return std::min(width_, reached_ - 1);
    return place + width_ < reached_ ? 1 : 0;
  }

  std::size_t vertices_;
  std::size_t edges_;
  std::size_t layers_;
  std::size_t width_;    // Of a layer.
  std::size_t reached_;  // The places in the layers, and the source's.
  std::uint64_t seed_;
};

std::vector<int> levels_of(Array<int> starts, Array<int> neighbours, int source) {
  std::vector<int> levels(starts.size() - 1, -1);
  std::vector<int> queue{source};
  levels[source] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int from = queue[next];
    for (int e = starts[from], end = starts[from + 1]; e < end; ++e) {
      const int to = neighbours[e];
      if (levels.at(to) != -1) continue;
      levels[to] = levels[from] + 1;
      queue.push_back(to);
    }
  }
  return levels;
}

std::optional<Cause> explain(const Wrong& wrong, Array<int> starts, Array<int> neighbours,
                             std::size_t /*vertices*/, std::size_t /*edges*/, int source) {
  if (wrong.is_unwritten) return std::nullopt;
  if (wrong.expected == 0)
    return Cause{"That vertex is the source.",
                 "Its level is 0 from the start, and stays so when an edge leads back to it."};
  if (wrong.expected == -1)
    return Cause{fmt::format("No path leads there from the source, vertex {}.", source),
                 "Such a vertex gets -1. Edges lead one way only, and a vertex's edges end just "
                 "before starts[v + 1]."};
  if (wrong.found >= 0 && wrong.found < wrong.expected)
    return Cause{fmt::format("No path from the source, vertex {}, is that short.", source),
                 "A vertex's level is one more than that of the frontier which finds it. One that "
                 "is found now must wait for the next level before its own edges are followed."};
  const std::vector<int> levels = levels_of(starts, neighbours, source);
  // One lost edge spoils the levels beyond it too, so name the one that is nearest the source.
  std::optional<Cause> cause;
  int nearest = int(wrong.expected);
  for (std::size_t v = 0; v < levels.size(); ++v) {
    if (levels[v] < 0 || wrong.found_at(v) != levels[v]) continue;
    for (int e = starts[v]; levels[v] < nearest && e < starts[v + 1]; ++e) {
      const std::size_t to = neighbours[e];
      const double found = wrong.found_at(to);
      if (found != -1 && !(found > levels[v] + 1)) continue;
      nearest = levels[v];
      cause = Cause{
          fmt::format(
              "Vertex {} has the right level, {}, and neighbours[{}], edge {} of its {}, "
              "leads {}.",
              v, levels[v], e, e - starts[v] + 1, starts[v + 1] - starts[v],
              to == wrong.at ? "here" : fmt::format("to vertex {}, which got {}", to, found)),
          "Check that every vertex that is found gets into the frontier, that all of its edges "
          "are followed, and that a level is never overwritten by a later one."};
    }
  }
  return cause;
}

const auto find_levels =
    lesson<void(const int*, const int*, std::size_t, std::size_t, int, int*, int*)>(
        "find_levels",
        input("starts", vertices + 1, {.least = 0, .most = 0})
            .adjusted([](auto starts, auto& /*random*/, const Draw& draw) {
              std::ranges::copy(Graph(draw).starts(), starts.begin());
            }),
        input("neighbours", edges, {.least = 0, .most = 0})
            .adjusted([](auto neighbours, auto& random, const Draw& draw) {
              Graph(draw).fill(neighbours, random);
            }),
        vertices, edges, derived("source", vertices / 3), output("levels", vertices),
        scratch("scratch", 6 * vertices + edges / 8 + 4096))
        .varied_by(layers)
        .reference([](auto starts, auto neighbours, auto vertices, auto /*edges*/, auto source,
                      auto levels) {
          const std::vector<int> found = levels_of(starts, neighbours, source);
          for (std::size_t v = 0; v < vertices; ++v) levels[v] = found[v];
        })
        .host_may_steer()
        .work(vertices + edges, "vertices and edges")
        .timed(1 << 20, 1 << 24)
        .never_sampled()  // What a sample leaves out, later levels would miss.
        .affordable(1 << 15, 1 << 19)
        .awkward(200'003, 600'011)
        .reordered(5003, 20'011, 0)
        .reordered(20'011, 45'007, 9)
        .titled("a wrong level")
        .advice("Follow the search on paper, and write down each level's frontier.")
        .explain(explain)
        .benchmarked({"", {{1 << 12, 1 << 16}, {1 << 16, 1 << 20}, {1 << 20, 1 << 24}}});

LAB_CASES("find_levels", find_levels)

const judge::Call& deep_call() {
  struct Deep {
    judge::Call call;
  };
  return grading()
      .shared<Deep>([] { return Deep{find_levels.call({50'001, 3000, deepest})}; })
      .call;
}

TEST_SUITE("answers/find_levels") {
  TEST_CASE("the deepest graph is searched to its end") {
    if (!grading().has_faults()) deep_call();
  }
}

TEST_SUITE("technique/find_levels") {
  TEST_CASE("a small frontier costs little") {
    cases::require_within(
        {.counters = {"memory_bytes"},
         .most = 32'768,
         .title = "the whole graph at every level",
         .advice = "Only a few vertices are new at each level here, out of 50,001. Keep them in a "
                   "queue, and let a level read and write nothing but them and their edges."},
        deep_call(), 1.0 / deepest, "bytes read and written per level of a deep graph");
  }

  TEST_CASE("a hub is shared among blocks") {
    constexpr double most_us = 100;
    balance::require_even(
        find_levels.call({64, 1 << 21, 0}), most_us, "2^21 edges at 64 vertices",
        "Spread a hub's edges over the whole card, a bounded number to each warp. If you queue it "
        "in pieces, do not leave one thread to write thousands of them.");
  }

  // Only code that shares a hub out can be simulated at this size in good time.
  TEST_CASE("the widest frontier is searched") { find_levels.call({1, edges.largest, 0}); }
}

}  // namespace lab::course::lesson27b
