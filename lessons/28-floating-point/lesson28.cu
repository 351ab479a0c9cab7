// Lesson 28. Floating point. Read README.md first, then run: ./lab check 28
#include <cuda_fp16.h>

#include <algorithm>
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr std::size_t most_blocks = 1024;

// Every thread of a block calls this, and thread 0 gets the sum, always added in the same order.
__device__ float sum_block(float value) {
  __shared__ float warp_sums[block_size / warp_size];
  const unsigned t = threadIdx.x;
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  if (t % warp_size == 0) warp_sums[t / warp_size] = value;
  __syncthreads();
  for (unsigned warp = 1; t == 0 && warp < block_size / warp_size; ++warp) value += warp_sums[warp];
  return value;
}

// Adds scale * (x[0] * y[0] + x[1] * y[1] + ...) to *out.
__global__ void add_products(const __half* x, const __half* y, std::size_t n, float scale,
                             float* out) {
  const std::size_t grid_stride = std::size_t{gridDim.x} * block_size;
  float own = 0;
  for (std::size_t i = blockIdx.x * block_size + threadIdx.x; i < n; i += grid_stride) {
    own += __half2float(x[i] * y[i]);  // TODO: The sum is a float. Is that soon enough?
  }
  const float sum = sum_block(own);
  // TODO: In which order do the blocks get here?
  if (threadIdx.x == 0) atomicAdd(out, scale * sum);
}

// Writes the sum of (a[i] - b[i])^2 over i in [0, n) to *out, with the same bits whenever the input
// is the same. Elements are any finite halves, and n is from 0 to 2^30. All pointers are device
// memory, aligned as cudaMalloc aligns. *out and scratch (n / 16 + 4096 floats) arrive
// uninitialised.
void squared_error(const __half* a, const __half* b, std::size_t n, float* out, float* scratch) {
  const std::size_t blocks = std::min(n / block_size + 1, most_blocks);
  cudaMemsetAsync(out, 0, sizeof(float));
  // TODO: On paper, (a - b)^2 is a^2 - 2ab + b^2. Is it in floats?
  add_products<<<blocks, block_size>>>(a, a, n, 1, out);
  add_products<<<blocks, block_size>>>(a, b, n, -2, out);
  add_products<<<blocks, block_size>>>(b, b, n, 1, out);
}
