// Challenge 18b. A histogram of floats. Read README.md first, then run: ./lab check 18b
#include <cstddef>

// Sets bins[b] to how many x of in[0..n) have floorf((x - low) * scale) == b, worked out in float
// just so. An x that has no such bin is not counted. `in` and `bins` are device memory, aligned as
// cudaMalloc aligns, and the bins arrive uninitialised.
// n is from 0 to 2^30, and bin_count from 1 to 4,096. Every float is finite, and scale > 0.
void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  // TODO: write a kernel above, and launch it here.
}
