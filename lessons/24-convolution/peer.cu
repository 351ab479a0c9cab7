// For ./lab bench. A filter need move no more bytes than a copy, so a copy is the speed to reach.
#include <cstddef>

struct Filter {
  float weights[5][5];
};

void copy(const float* in, float* out, std::size_t rows, std::size_t columns,
          const Filter& /*filter*/) {
  cudaMemcpyAsync(out, in, rows * columns * sizeof(float), cudaMemcpyDeviceToDevice);
}
