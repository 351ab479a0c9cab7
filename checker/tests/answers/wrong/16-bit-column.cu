// fails 17: a kernel that never ends
// Wrong: past 65,535 columns the counter wraps, and the loop has no end.
#include <cstddef>

__global__ void turn_row(const float* in, float* out, std::size_t rows, std::size_t columns) {
  // NOLINTNEXTLINE(bugprone-too-small-loop-variable)
  for (unsigned short x = threadIdx.x; x < columns; x += 256)
    out[x * rows + blockIdx.x] = in[blockIdx.x * columns + x];
}

void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (rows != 0) turn_row<<<rows, 256>>>(in, out, rows, columns);
}
