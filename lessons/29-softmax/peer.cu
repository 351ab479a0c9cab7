// For ./lab bench. A softmax must read and write the same bytes as a copy, and so cannot beat one
// by much.
#include <cstddef>

void copy(const float* in, float* out, std::size_t rows, std::size_t columns) {
  cudaMemcpyAsync(out, in, rows * columns * sizeof(float), cudaMemcpyDeviceToDevice);
}
