// Plain: 64 x 64 tiles, padded slices 16 deep, and a spread-out patch of 4 x 4 for each thread.
#include <cstddef>

__global__ void product(const float* a, const float* b, float* c, std::size_t rows,
                        std::size_t inner, std::size_t columns, float alpha, float beta) {
  __shared__ float a_slice[64][17], b_slice[64][17];
  unsigned x = threadIdx.x, y = threadIdx.y;
  std::size_t top = blockIdx.y * 64, left = blockIdx.x * 64;
  float sums[4][4] = {};
  for (std::size_t start = 0; start < inner; start += 16) {
    for (unsigned i = 0; i < 4; ++i) {
      unsigned r = y + 16 * i;
      bool inside = start + x < inner;
      a_slice[r][x] = inside && top + r < rows ? a[(top + r) * inner + start + x] : 0;
      b_slice[r][x] = inside && left + r < columns ? b[(left + r) * inner + start + x] : 0;
    }
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) {
      float from_a[4], from_b[4];
      for (unsigned i = 0; i < 4; ++i) {
        from_a[i] = a_slice[y + 16 * i][k];
        from_b[i] = b_slice[x + 16 * i][k];
      }
      for (unsigned i = 0; i < 4; ++i)
        for (unsigned j = 0; j < 4; ++j) sums[i][j] += from_a[i] * from_b[j];
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < 4; ++i)
    for (unsigned j = 0; j < 4; ++j) {
      std::size_t row = top + y + 16 * i, column = left + x + 16 * j;
      if (row < rows && column < columns)
        c[row * columns + column] = alpha * sums[i][j] + beta * c[row * columns + column];
    }
}

void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta) {
  dim3 grid((columns + 63) / 64, (rows + 63) / 64);
  product<<<grid, dim3(16, 16)>>>(a, b, c, rows, inner, columns, alpha, beta);
}
