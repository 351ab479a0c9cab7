// Experienced: double-buffered 32 x 32 tiles, one barrier a turn, four sums a thread, a flat grid.
#include <cstddef>

constexpr unsigned side = 32, warps = 8, sums = side / warps;

__global__ void __launch_bounds__(side* warps)
    product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
            std::size_t rows, std::size_t inner, std::size_t columns, unsigned across) {
  __shared__ float as[2][side][side], bs[2][side][side];
  const unsigned lane = threadIdx.x % side, first = threadIdx.x / side * sums;
  const std::size_t top = std::size_t{blockIdx.x / across} * side;
  const std::size_t column = std::size_t{blockIdx.x % across} * side + lane;
  float sum[sums] = {};
  unsigned turn = 0;
  for (std::size_t start = 0; start < inner; start += side, turn ^= 1) {
#pragma unroll
    for (unsigned i = 0; i < sums; ++i) {
      const unsigned y = first + i;
      const bool in_a = top + y < rows && start + lane < inner;
      const bool in_b = start + y < inner && column < columns;
      as[turn][y][lane] = in_a ? a[(top + y) * inner + start + lane] : 0.0f;
      bs[turn][y][lane] = in_b ? b[(start + y) * columns + column] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < side; ++k) {
      const float right = bs[turn][k][lane];
#pragma unroll
      for (unsigned i = 0; i < sums; ++i) sum[i] = fmaf(as[turn][first + i][k], right, sum[i]);
    }
  }
#pragma unroll
  for (unsigned i = 0; i < sums; ++i)
    if (top + first + i < rows && column < columns)
      c[(top + first + i) * columns + column] = sum[i];
}

void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  const auto across = static_cast<unsigned>((columns + side - 1) / side);
  const auto down = static_cast<unsigned>((rows + side - 1) / side);
  product<<<across * down, side * warps>>>(a, b, c, rows, inner, columns, across);
}
