// Lesson 30. A tiled convolution.
#include <cstddef>

constexpr int tile = 32, max_radius = 3, block_rows = 8;
__constant__ float weights[(2 * max_radius + 1) * (2 * max_radius + 1)];

__global__ void convolve_tiles(const float* in, float* out, int rows, int columns, int radius,
                               float gain) {
  __shared__ float patch[tile + 2 * max_radius][tile + 2 * max_radius];
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
  const int side = tile + 2 * radius, width = 2 * radius + 1;
  for (int y = threadIdx.y; y < side; y += block_rows)
    for (int x = threadIdx.x; x < side; x += tile) {
      const int r = top + y - radius, c = left + x - radius;
      const bool inside = r >= 0 && r < rows && c >= 0 && c < columns;
      patch[y][x] = inside ? in[std::size_t(r) * columns + c] : 0.0F;
    }
  for (int y = threadIdx.y; y < tile; y += block_rows) {
    const int r = top + y, c = left + threadIdx.x;
    if (r >= rows || c >= columns) continue;
    float sum = 0;
    for (int i = 0; i < width; ++i)
      for (int j = 0; j < width; ++j) sum += weights[i * width + j] * patch[y + i][threadIdx.x + j];
    out[std::size_t(r) * columns + c] = gain * sum;
  }
}

// out = gain * (in correlated with mask), zeros outside. rows and columns are 1 to 50,000, radius
// 0 to 3. mask is host memory, (2 radius + 1)^2 floats; in and out are device memory.
void convolve(const float* in, const float* mask, float* out, int rows, int columns, int radius,
              float gain) {
  const int width = 2 * radius + 1;
  cudaMemcpyToSymbol(weights, mask, width * width * sizeof(float));
  const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile);
  convolve_tiles<<<grid, dim3(tile, block_rows)>>>(in, out, rows, columns, radius, gain);
}
