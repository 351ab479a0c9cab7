// Lesson 30. Triples an array on the GPU. Read README.md first.
#include <cstddef>

constexpr unsigned block_size = 256;

__global__ void scale_elements(const float* in, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // TODO: which is the last element?
  if (i <= n) out[i] = 3 * in[i];
}

// Sets out[i] = 3 * in[i] for each i below n. The arrays are in the GPU's memory, and n > 0.
void scale(const float* in, float* out, std::size_t n) {
  const std::size_t blocks = (n + block_size - 1) / block_size;
  scale_elements<<<blocks, block_size>>>(in, out, n);
}
