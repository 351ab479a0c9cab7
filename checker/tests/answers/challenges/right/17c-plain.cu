// Plain: tiles of 16 x 16 and one sum for each thread, as the page suggests.
#include <cstddef>

constexpr unsigned tile = 16;

__global__ void product(const float* a, const float* b, float* c, std::size_t rows,
                        std::size_t inner, std::size_t columns) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  unsigned x = threadIdx.x, y = threadIdx.y;
  std::size_t row = blockIdx.y * tile + y;
  std::size_t column = blockIdx.x * tile + x;
  float sum = 0;
  for (std::size_t start = 0; start < inner; start += tile) {
    a_tile[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    b_tile[y][x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile);
  product<<<grid, dim3(tile, tile)>>>(a, b, c, rows, inner, columns);
}
