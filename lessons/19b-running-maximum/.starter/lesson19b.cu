// Challenge 19b. Running maximum. Read README.md first, then run: ./lab check 19b
#include <cstddef>

// Sets out[i] to the largest of in[0], ..., in[i], which may be any ints. n is from 0 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns. `out` and scratch
// (n / 64 + 1024 elements) arrive uninitialised.
void running_maximum(const int* in, std::size_t n, int* out, unsigned long long* scratch) {
  // TODO: write a kernel above, and launch it here.
}
