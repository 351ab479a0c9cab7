// Challenge 06b. Finds the largest float, with blocks of any size. Read README.md first.
#include <cstddef>

// Writes the largest of in[0..n) to *out. The elements are finite, and n is from 1 to 2^30.
// Every block is to have `threads` threads: 32, 64, 128, 256, 512 or 1,024.
// All pointers are device memory. *out and scratch (n / 16 + 4096 floats) arrive uninitialised.
void maximum(const float* in, std::size_t n, unsigned threads, float* out, float* scratch) {
  // TODO
}
