#include "timing/loops.hpp"

#include <map>

namespace lab::timing {
namespace {

using Edges = std::vector<std::vector<std::uint32_t>>;

struct Search {
  std::vector<std::uint32_t> entered;  // A descendant lies between its ancestor's two times.
  std::vector<std::uint32_t> left;
  std::map<std::uint32_t, std::vector<std::uint32_t>> latches;  // By their header's entry time.
  std::map<std::uint32_t, std::uint32_t> headers;               // Likewise.
};

Search search(const Edges& successors) {
  Search found{std::vector<std::uint32_t>(successors.size()),
               std::vector<std::uint32_t>(successors.size()),
               {},
               {}};
  std::uint32_t time = 0;
  std::vector<std::pair<std::uint32_t, std::size_t>> path;
  for (std::uint32_t root = 0; root < successors.size(); ++root) {
    if (found.entered[root] != 0) continue;
    found.entered[root] = ++time;
    for (path = {{root, 0}}; !path.empty();) {
      const auto [node, edge] = path.back();
      if (edge == successors[node].size()) {
        found.left[node] = ++time;
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (const std::uint32_t next = successors[node][edge]; found.entered[next] == 0) {
        found.entered[next] = ++time;
        path.emplace_back(next, 0);
      } else if (found.left[next] == 0) {
        found.latches[found.entered[next]].push_back(node);
        found.headers[found.entered[next]] = next;
      }
    }
  }
  return found;
}

}  // namespace

std::vector<Nesting> find_loops(const Edges& successors) {
  Edges predecessors(successors.size());
  for (std::uint32_t node = 0; node < successors.size(); ++node)
    for (const std::uint32_t next : successors[node]) predecessors[next].push_back(node);
  Search found = search(successors);
  std::vector<Nesting> nesting(successors.size());
  for (const auto& [entered, header] : found.headers) {  // Outer loops come first.
    nesting[header] = {nesting[header].depth + 1, header};
    for (std::vector<std::uint32_t>& rest = found.latches[entered]; !rest.empty();) {
      const std::uint32_t node = rest.back();
      rest.pop_back();
      if (nesting[node].header == header || found.entered[node] < entered ||
          found.left[node] > found.left[header])
        continue;
      nesting[node] = {nesting[node].depth + 1, header};
      rest.insert(rest.end(), predecessors[node].begin(), predecessors[node].end());
    }
  }
  return nesting;
}

}  // namespace lab::timing
