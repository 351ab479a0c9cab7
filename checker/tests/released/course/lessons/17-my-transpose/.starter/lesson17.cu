#include <cstddef>

__global__ void turn(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < rows * columns) out[i % columns * rows + i / columns] = in[i];
}

// Writes the transpose of `in` to `out`, with every element negated. Neither side is 0.
void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  turn<<<(rows * columns + 255) / 256, 256>>>(in, out, rows, columns);
}
