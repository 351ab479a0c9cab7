// Challenge 08b. A dot product, with shuffles. Read README.md first.
#include <cstddef>

// Writes the sum of a[i] * b[i], for every i below n, to *out. n is from 0 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns, and the elements are finite.
// *out and scratch (n / 16 + 4096 floats) arrive uninitialised.
void dot(const float* a, const float* b, std::size_t n, float* out, float* scratch) {
  // TODO
}
