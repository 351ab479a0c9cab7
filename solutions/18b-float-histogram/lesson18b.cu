// Challenge 18b, solved. A histogram of floats.
#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;

// Each block counts its share of `in` in shared memory, and then adds its counts to `bins`.
__global__ void count_floats(const float* in, std::size_t n, float low, float scale, unsigned* bins,
                             unsigned bin_count) {
  extern __shared__ unsigned counts[];  // One for each bin.
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += block_size) counts[bin] = 0;
  __syncthreads();

  const std::size_t grid_stride = gridDim.x * block_size;
  for (std::size_t i = blockIdx.x * block_size + threadIdx.x; i < n; i += grid_stride) {
    // Test it while it is still a float: it may be negative, or too large for any integer.
    const float bin = floorf((in[i] - low) * scale);
    if (bin >= 0 && bin < bin_count) atomicAdd(&counts[static_cast<unsigned>(bin)], 1);
  }
  __syncthreads();

  for (unsigned bin = threadIdx.x; bin < bin_count; bin += block_size) {
    if (counts[bin] != 0) atomicAdd(&bins[bin], counts[bin]);
  }
}

// As many blocks as the card can run at once, if each takes this much shared memory.
std::size_t blocks_to_fill_card(std::size_t shared_bytes) {
  int device = 0;
  int multiprocessors = 0;
  int each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, count_floats, block_size, shared_bytes);
  return static_cast<std::size_t>(multiprocessors) * each;
}

// Sets bins[b] to how many x of in[0..n) have floorf((x - low) * scale) == b, worked out in float
// just so. An x that has no such bin is not counted. `in` and `bins` are device memory, aligned as
// cudaMalloc aligns, and the bins arrive uninitialised.
// n is from 0 to 2^30, and bin_count from 1 to 4,096. Every float is finite, and scale > 0.
void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  const std::size_t bytes = bin_count * sizeof(unsigned);
  cudaMemsetAsync(bins, 0, bytes);
  // Every block pays to clear and to hand in all its counts, so launch no more than can run.
  const std::size_t blocks = std::min(blocks_to_fill_card(bytes), n / block_size + 1);
  count_floats<<<blocks, block_size, bytes>>>(in, n, low, scale, bins, bin_count);
}
