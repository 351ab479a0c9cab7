// Lesson 00. Adds two arrays on the GPU, with one thread for each element. Read README.md first.
#include <cstddef>

constexpr unsigned block_size = 256;

// A kernel: every thread of the launch runs this function, each with an i of its own.
__global__ void add_elements(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // TODO, second: does every thread have an element?
  if (i < n) sum[i] = a[i] + b[i];
}

// Sets sum[i] = a[i] + b[i] for each i below n. The arrays are in the GPU's memory, and n > 0.
void add(const float* a, const float* b, float* sum, std::size_t n) {
  // TODO, first: does every element get a thread?
  const std::size_t blocks = (n + block_size - 1) / block_size;
  add_elements<<<blocks, block_size>>>(a, b, sum, n);
}
