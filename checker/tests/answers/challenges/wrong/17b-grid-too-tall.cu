// fails 17b: a launch that failed
// says: 65535 along y
// Wrong: the grid's height is divided by the block's 8 rows, not the tile's 32.
#include <cstddef>

__global__ void turn(const unsigned* in, unsigned* out, std::size_t height, std::size_t width) {
  __shared__ unsigned tile[32][33];
  std::size_t top = std::size_t(blockIdx.y) * 32;
  std::size_t left = std::size_t(blockIdx.x) * 32;
  for (unsigned y = threadIdx.y; y < 32; y += 8) {
    std::size_t row = top + y, column = left + threadIdx.x;
    if (row < height && column < width) tile[y][threadIdx.x] = in[row * width + column];
  }
  __syncthreads();
  for (unsigned x = threadIdx.y; x < 32; x += 8) {
    std::size_t row = top + threadIdx.x, column = left + x;
    if (row < height && column < width)
      out[column * height + (height - 1 - row)] = tile[threadIdx.x][x];
  }
}

void turn_clockwise(const unsigned* in, unsigned* out, std::size_t height, std::size_t width) {
  dim3 grid((width + 31) / 32, (height + 7) / 8);
  turn<<<grid, dim3(32, 8)>>>(in, out, height, width);
}
