// Lesson 07, solved. Reduction #4: add while loading.
#include <cstddef>

constexpr unsigned block_size = 256;

// Each block adds up its own 512 elements, and writes the result to sums[blockIdx.x].
__global__ void sum_blocks(const int* in, std::size_t n, int* sums) {
  __shared__ int partial[block_size];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x * 2 + t;

  // The input may end between a thread's two elements, so each has a test of its own.
  const int first = i < n ? in[i] : 0;
  const int second = i + blockDim.x < n ? in[i + blockDim.x] : 0;
  partial[t] = first + second;
  __syncthreads();

  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, and n is from 0 to 2^30.
// No partial sum overflows an int. *out and scratch (n / 16 + 4096 ints) arrive uninitialised.
void reduce(const int* in, std::size_t n, int* out, int* scratch) {
  constexpr std::size_t per_block = 2 * block_size;
  // Each pass leaves one sum for each block, and those are the next pass's input.
  while (n > per_block) {
    const std::size_t blocks = (n + per_block - 1) / per_block;
    sum_blocks<<<blocks, block_size>>>(in, n, scratch);
    in = scratch;
    scratch += blocks;
    n = blocks;
  }
  sum_blocks<<<1, block_size>>>(in, n, out);
}
