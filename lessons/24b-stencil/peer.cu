// For ./lab bench. A stencil need move no more bytes than a copy, so a copy is the speed to reach.
#include <cstddef>

void copy(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
          float /*centre*/, float /*around*/) {
  cudaMemcpyAsync(out, in, planes * rows * columns * sizeof(float), cudaMemcpyDeviceToDevice);
}
