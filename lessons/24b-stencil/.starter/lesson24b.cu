// Challenge 24b. A stencil in three dimensions. Read README.md first, then run: ./lab check 24b
#include <cstddef>

// One step of heat flow in a box of planes x rows x columns floats, stored plane after plane and
// row after row. Each cell of `out` is `centre` times that cell of `in`, plus `around` times the
// sum of its six neighbours there. Where a wall of the box leaves no neighbour, the cell itself
// stands in. Both are device memory, aligned as cudaMalloc aligns, and `out` arrives uninitialised.
// Each side is from 0 to a million, with at most 2 billion cells in all. No number exceeds 10^30 in
// size.
void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around) {
  // TODO: write a kernel above, and launch it here.
}
