// Challenge 27b. Breadth-first search. Read README.md first, then run: ./lab check 27b
#include <cstddef>

// Sets levels[v] to the least number of edges on a path from `source` to v, or to -1 if there is no
// path. Vertex v has an edge to each of neighbours[starts[v]..starts[v + 1]), one way only. starts
// has vertices + 1 elements, from 0 up to `edges`. A vertex may have no edges, or all of them, and
// an edge may be repeated, or lead back to its own vertex. No level is above 500.
// vertices is from 1 to 2^20, edges is from 0 to 2^24, and source is less than vertices.
// All pointers are device memory, aligned as cudaMalloc aligns. levels and scratch
// (6 * vertices + edges / 8 + 4096 ints) arrive uninitialised.
void find_levels(const int* starts, const int* neighbours, std::size_t vertices, std::size_t edges,
                 int source, int* levels, int* scratch) {
  // TODO: write a kernel above, and launch it here.
}
