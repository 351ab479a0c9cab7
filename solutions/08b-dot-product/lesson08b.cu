// Challenge 08b, solved. A dot product, with shuffles.
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr std::size_t per_block = 2 * block_size;  // Each thread takes two elements.
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;

// Every lane of a warp calls this, and lane 0 gets the sum of their values.
__device__ float sum_warp(float value) {
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  return value;
}

// Every thread of a block calls this, and the sum of their values goes to sums[blockIdx.x].
__device__ void store_block_sum(float value, float* sums) {
  __shared__ float warp_sums[warps];
  const unsigned t = threadIdx.x;
  value = sum_warp(value);
  if (t % warp_size == 0) warp_sums[t / warp_size] = value;
  __syncthreads();

  // The whole first warp must shuffle, so lanes that have no sum to fetch bring a 0.
  if (t < warp_size) {
    const float sum = sum_warp(t < warps ? warp_sums[t] : 0);
    if (t == 0) sums[blockIdx.x] = sum;
  }
}

__device__ float element_or_zero(const float* in, std::size_t n, std::size_t i) {
  return i < n ? in[i] : 0;
}

// The first pass: each block adds up 512 products.
__global__ void sum_products(const float* a, const float* b, std::size_t n, float* sums) {
  const std::size_t i = blockIdx.x * per_block + threadIdx.x;
  const std::size_t j = i + block_size;
  const float first = element_or_zero(a, n, i) * element_or_zero(b, n, i);
  const float second = element_or_zero(a, n, j) * element_or_zero(b, n, j);
  store_block_sum(first + second, sums);
}

// The later passes, which have nothing to multiply: each block adds up 512 sums.
__global__ void sum_blocks(const float* in, std::size_t n, float* sums) {
  const std::size_t i = blockIdx.x * per_block + threadIdx.x;
  store_block_sum(element_or_zero(in, n, i) + element_or_zero(in, n, i + block_size), sums);
}

// Never 0, because CUDA refuses an empty grid.
std::size_t blocks_for(std::size_t n) { return n == 0 ? 1 : (n + per_block - 1) / per_block; }

// Writes the sum of a[i] * b[i], for every i below n, to *out. n is from 0 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns, and the elements are finite.
// *out and scratch (n / 16 + 4096 floats) arrive uninitialised.
void dot(const float* a, const float* b, std::size_t n, float* out, float* scratch) {
  std::size_t count = blocks_for(n);  // How many sums lie at `scratch`.
  sum_products<<<count, block_size>>>(a, b, n, scratch);
  while (count > per_block) {
    const std::size_t blocks = blocks_for(count);
    sum_blocks<<<blocks, block_size>>>(scratch, count, scratch + count);
    scratch += count;
    count = blocks;
  }
  sum_blocks<<<1, block_size>>>(scratch, count, out);
}
