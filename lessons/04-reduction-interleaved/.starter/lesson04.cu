// Lesson 04. Reduction #1: a tree in shared memory. Read README.md first, then run: ./lab check 04
#include <cstddef>

constexpr unsigned block_size = 256;

// Each block adds up its own 256 elements, and writes the result to sums[blockIdx.x].
__global__ void sum_blocks(const int* in, std::size_t n, int* sums) {
  __shared__ int partial[block_size];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + t;

  // TODO: The tree reads all 256 cells, even in a block that has fewer elements.
  if (i < n) partial[t] = in[i];
  __syncthreads();

  // TODO: Each step reads sums that other threads made in the step before.
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    if (t % (2 * stride) == 0) partial[t] += partial[t + stride];
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, and n is from 0 to 2^30.
// No partial sum overflows an int. *out and scratch (n / 16 + 4096 ints) arrive uninitialised.
void reduce(const int* in, std::size_t n, int* out, int* scratch) {
  // Each pass leaves one sum for each block, and those are the next pass's input.
  while (n > block_size) {
    const std::size_t blocks = (n + block_size - 1) / block_size;
    sum_blocks<<<blocks, block_size>>>(in, n, scratch);
    in = scratch;
    scratch += blocks;
    n = blocks;
  }
  sum_blocks<<<1, block_size>>>(in, n, out);
}
