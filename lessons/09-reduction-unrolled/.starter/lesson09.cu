// Lesson 09. Reduction #6: no loop overhead. Read README.md first, then run: ./lab check 09
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;

// Every lane of a warp calls this, and lane 0 gets the sum of their values.
__device__ int sum_warp(int value) {
  for (unsigned stride = warp_size / 2; stride > 0; stride /= 2) {
    value += __shfl_down_sync(0xffffffff, value, stride);
  }
  return value;
}

// One step of the tree. Every thread of the block calls it.
__device__ void fold(int* partial, unsigned stride) {
  if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  __syncthreads();
}

// Each block adds up its own 2 * threads elements, and writes the result to sums[blockIdx.x].
template <unsigned threads>
__global__ void sum_blocks(const int* in, std::size_t n, int* sums) {
  static_assert(threads >= 2 * warp_size, "the last warp needs 64 sums");
  __shared__ int partial[threads];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * threads * 2 + t;

  const int first = i < n ? in[i] : 0;
  const int second = i + threads < n ? in[i + threads] : 0;
  partial[t] = first + second;
  __syncthreads();

  // TODO: Keep exactly the steps that a block of this size needs, down to 64 sums.
  if constexpr (threads > 1024) fold(partial, 512);
  if constexpr (threads > 512) fold(partial, 256);
  if constexpr (threads > 256) fold(partial, 128);
  if constexpr (threads > 128) fold(partial, 64);

  if (t < warp_size) {
    const int sum = sum_warp(partial[t] + partial[t + warp_size]);
    if (t == 0) sums[blockIdx.x] = sum;
  }
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, and n is from 0 to 2^30.
// No partial sum overflows an int. *out and scratch (n / 16 + 4096 ints) arrive uninitialised.
void reduce(const int* in, std::size_t n, int* out, int* scratch) {
  constexpr std::size_t per_block = 2 * block_size;
  // Each pass leaves one sum for each block, and those are the next pass's input.
  while (n > per_block) {
    const std::size_t blocks = (n + per_block - 1) / per_block;
    sum_blocks<block_size><<<blocks, block_size>>>(in, n, scratch);
    in = scratch;
    scratch += blocks;
    n = blocks;
  }
  sum_blocks<block_size><<<1, block_size>>>(in, n, out);
}
