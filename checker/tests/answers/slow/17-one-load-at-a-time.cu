// loads-together
#include "slow.cuh"

constexpr unsigned side = 64;

__global__ void turn(const float* in, float* out, std::size_t rows, std::size_t columns,
                     unsigned down) {
  __shared__ float tile[side][side + 1];
  const std::size_t row = std::size_t{blockIdx.x % down} * side;
  const std::size_t column = std::size_t{blockIdx.x / down} * side;
  const unsigned x = threadIdx.x;
  constexpr unsigned together = followed ? 4 : 1;
#pragma unroll 1
  for (unsigned y = threadIdx.y * together; y < side; y += blockDim.y * together) {
    float read[together] = {};
    for (unsigned k = 0; k < together; ++k)
      if (row + y + k < rows && column + x < columns)
        read[k] = in[(row + y + k) * columns + column + x];  // HERE
    for (unsigned k = 0; k < together; ++k) tile[y + k][x] = read[k];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < side; y += blockDim.y)
    if (column + y < columns && row + x < rows) out[(column + y) * rows + row + x] = tile[x][y];
}

void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const auto down = static_cast<unsigned>((rows + side - 1) / side);
  const auto across = static_cast<unsigned>((columns + side - 1) / side);
  if (down * across != 0) turn<<<down * across, dim3(side, 4)>>>(in, out, rows, columns, down);
}
