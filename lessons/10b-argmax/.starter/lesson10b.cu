// Challenge 10b. Finds where the largest float is. Read README.md first.
#include <cstddef>

// Writes the index of the largest of in[0..n) to *out. Of equal elements, the lowest index wins.
// The elements are finite, and n is from 1 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns. *out and scratch arrive
// uninitialised. scratch has n / 16 + 4096 elements of 8 bytes, and may be used as any type.
void argmax(const float* in, std::size_t n, std::size_t* out, unsigned long long* scratch) {
  // TODO
}
