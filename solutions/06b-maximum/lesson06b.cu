// Challenge 06b, solved. Finds the largest float, with blocks of any size.
#include <cmath>
#include <cstddef>

// Each block finds the largest of its own elements, and writes it to maxima[blockIdx.x].
// The launch must give it one float of shared memory for each thread.
__global__ void maximum_of_blocks(const float* in, std::size_t n, float* maxima) {
  extern __shared__ float largest[];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + t;

  // A spare cell must never win, and 0 would beat every negative element.
  largest[t] = i < n ? in[i] : -INFINITY;
  __syncthreads();

  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) largest[t] = fmaxf(largest[t], largest[t + stride]);
    __syncthreads();
  }
  if (t == 0) maxima[blockIdx.x] = largest[0];
}

// Writes the largest of in[0..n) to *out. The elements are finite, and n is from 1 to 2^30.
// Every block is to have `threads` threads: 32, 64, 128, 256, 512 or 1,024.
// All pointers are device memory. *out and scratch (n / 16 + 4096 floats) arrive uninitialised.
void maximum(const float* in, std::size_t n, unsigned threads, float* out, float* scratch) {
  const std::size_t shared_bytes = threads * sizeof(float);
  // Each pass leaves one maximum for each block, and those are the next pass's input.
  while (n > threads) {
    const std::size_t blocks = (n + threads - 1) / threads;
    maximum_of_blocks<<<blocks, threads, shared_bytes>>>(in, n, scratch);
    in = scratch;
    scratch += blocks;
    n = blocks;
  }
  maximum_of_blocks<<<1, threads, shared_bytes>>>(in, n, out);
}
