// Lesson 05. Reduction #2: no idle lanes. Read README.md first, then run: ./lab check 05
#include <cstddef>

constexpr unsigned block_size = 256;

// Each block adds up its own 256 elements, and writes the result to sums[blockIdx.x].
__global__ void sum_blocks(const int* in, std::size_t n, int* sums) {
  __shared__ int partial[block_size];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + t;

  partial[t] = i < n ? in[i] : 0;
  __syncthreads();

  // Thread t adds pair number t, so the threads that work are all neighbours.
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    const unsigned left = 2 * stride * t;
    // TODO: Let only the threads that have a pair in this step add one.
    if (left < blockDim.x) partial[left] += partial[left + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// Writes the sum of in[0..n) to *out. All pointers are device memory, and n may be 0.
// *out and scratch (n / 16 + 4096 ints) arrive uninitialised.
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
