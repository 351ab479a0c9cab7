// bank-conflicts
#include "slow.cuh"

constexpr unsigned side = 32;

__global__ void tiles(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
                      std::size_t columns, unsigned across) {
  __shared__ float of_a[side][side];
  __shared__ float of_b[side][followed ? side + 1 : side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const std::size_t row = std::size_t{blockIdx.x / across} * side + y;
  const std::size_t column = std::size_t{blockIdx.x % across} * side + x;
  float sum = 0;
  for (std::size_t start = 0; start < inner; start += side) {
    of_a[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    of_b[x][y] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < side; ++k) sum += of_a[y][k] * of_b[x][k];  // HERE
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  const auto across = static_cast<unsigned>((columns + side - 1) / side);
  tiles<<<(rows + side - 1) / side * across, dim3(side, side)>>>(a, b, c, rows, inner, columns,
                                                                 across);
}
