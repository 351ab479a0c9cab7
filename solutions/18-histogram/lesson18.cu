// Lesson 18, solved. Histogram.
#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 512;
constexpr unsigned warp_size = 32;
constexpr unsigned bin_count = 256;

// Each bin has 32 counters, one for each lane. A lane then keeps to a bank of its own, so the lanes
// of a warp never queue, whatever their bytes are.
using Counters = unsigned[bin_count][warp_size];

__device__ void count(Counters& counters, unsigned byte) {
  // This lane of every other warp uses the same counters.
  atomicAdd(&counters[byte][threadIdx.x % warp_size], 1);
}

__global__ void count_bytes(const unsigned char* in, std::size_t n, unsigned* bins) {
  __shared__ Counters counters;
  const unsigned t = threadIdx.x;
  for (unsigned bin = t / warp_size; bin < bin_count; bin += block_size / warp_size) {
    counters[bin][t % warp_size] = 0;
  }
  __syncthreads();

  // One load brings 16 bytes.
  const auto* wide = reinterpret_cast<const uint4*>(in);
  const std::size_t wide_count = n / sizeof(uint4);
  const std::size_t grid_stride = std::size_t{gridDim.x} * block_size;
  for (std::size_t i = blockIdx.x * block_size + t; i < wide_count; i += grid_stride) {
    const uint4 loaded = __ldcs(&wide[i]);
    const unsigned words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
    for (const unsigned word : words) {
      for (unsigned shift = 0; shift < 32; shift += 8) count(counters, (word >> shift) & 0xFF);
    }
  }
  const std::size_t left_over = wide_count * sizeof(uint4) + t;
  if (blockIdx.x == 0 && left_over < n) count(counters, in[left_over]);
  __syncthreads();

  // Thread t adds up bin t. Each starts at another counter, and so in another bank.
  if (t < bin_count) {
    unsigned total = 0;
    for (unsigned k = 0; k < warp_size; ++k) total += counters[t][(t + k) % warp_size];
    if (total != 0) atomicAdd(&bins[t], total);
  }
}

// As many blocks as the card can run at once.
std::size_t blocks_to_fill_card() {
  int device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count_bytes, block_size, 0);
  return static_cast<std::size_t>(multiprocessors) * blocks_each;
}

// Sets bins[v] to how often the byte v stands in in[0..n). Both are device memory, aligned as
// cudaMalloc aligns, and n is from 0 to 2^30. The 256 bins arrive uninitialised.
void histogram(const unsigned char* in, std::size_t n, unsigned* bins) {
  cudaMemsetAsync(bins, 0, bin_count * sizeof(unsigned));
  const std::size_t blocks = std::min(blocks_to_fill_card(), n / (block_size * sizeof(uint4)) + 1);
  count_bytes<<<blocks, block_size>>>(in, n, bins);
}
