// The natural loops of a flow graph.
#pragma once

#include <cstdint>
#include <vector>

namespace lab::timing {

struct Nesting {
  unsigned depth = 0;
  std::uint32_t header = UINT32_MAX;  // Of the innermost loop.
};

// For each node, given each one's successors. A node that nothing earlier reaches is an entry.
std::vector<Nesting> find_loops(const std::vector<std::vector<std::uint32_t>>& successors);

}  // namespace lab::timing
