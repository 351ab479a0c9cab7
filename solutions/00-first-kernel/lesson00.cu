// Lesson 00. Adds two arrays on the GPU, with one thread for each element.
#include <cstddef>

constexpr unsigned block_size = 256;

// A kernel: every thread of the launch runs this function, each with an i of its own.
__global__ void add_elements(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // The last block may have more threads than there are elements left.
  if (i < n) sum[i] = a[i] + b[i];
}

// Sets sum[i] = a[i] + b[i] for each i below n, which is 1 to 2^30. All are in the GPU's memory.
void add(const float* a, const float* b, float* sum, std::size_t n) {
  const std::size_t blocks = (n + block_size - 1) / block_size;  // Rounded up.
  add_elements<<<blocks, block_size>>>(a, b, sum, n);
}
