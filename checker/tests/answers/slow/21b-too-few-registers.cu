// spills
#include "slow.cuh"

constexpr unsigned side = 128, depth = 8, patch = 8;

__global__ void __launch_bounds__(256, followed ? 1 : 4)
    tiles(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta, unsigned across) {
  __shared__ float of_a[depth][side + 4], of_b[depth][side + 4];
  const std::size_t row = std::size_t{blockIdx.x / across} * side;
  const std::size_t column = std::size_t{blockIdx.x % across} * side;
  const unsigned x = threadIdx.x % 16, y = threadIdx.x / 16, k = threadIdx.x % depth;
  float sums[patch][patch] = {};
  for (std::size_t start = 0; start < inner; start += depth) {
    for (unsigned turn = 0; turn < 4; ++turn) {
      const unsigned i = threadIdx.x / depth + 32 * turn;
      of_a[k][i] = row + i < rows && start + k < inner ? a[(row + i) * inner + start + k] : 0;
      of_b[k][i] =
          column + i < columns && start + k < inner ? b[(column + i) * inner + start + k] : 0;
    }
    __syncthreads();
    for (unsigned d = 0; d < depth; ++d)
      for (unsigned i = 0; i < patch; ++i)
        for (unsigned j = 0; j < patch; ++j)
          sums[i][j] += of_a[d][y + 16 * i] * of_b[d][x + 16 * j];  // HERE
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < patch * patch; ++i) {
    const std::size_t down = row + (y + 16 * (i / patch)), along = column + (x + 16 * (i % patch));
    if (down >= rows || along >= columns) continue;
    float& cell = c[down * columns + along];
    cell = alpha * sums[i / patch][i % patch] + beta * cell;
  }
}

void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta) {
  const auto across = static_cast<unsigned>((columns + side - 1) / side);
  tiles<<<(rows + side - 1) / side * across, 256>>>(a, b, c, rows, inner, columns, alpha, beta,
                                                    across);
}
