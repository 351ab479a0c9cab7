// Lesson 24. Convolution. Read README.md first, then run: ./lab check 24
#include <cstddef>

struct Filter {
  float weights[5][5];
};

constexpr int radius = 2;  // How far the filter reaches from its centre.
constexpr int span = 2 * radius + 1;
constexpr int width = 32;  // Of the tile that a block works out,
constexpr int height = 8;  // with one thread for each pixel.

__constant__ Filter constant_filter;

struct Image {
  const float* pixels;
  int rows;
  int columns;

  // Beyond an edge, this gives the nearest pixel within it.
  __device__ float at(int row, int column) const {
    return pixels[min(max(row, 0), rows - 1) * columns + min(max(column, 0), columns - 1)];
  }
};

__global__ void convolve_tiles(Image in, float* out, unsigned tiles_across) {
  // tile[0][0] is the pixel that lies `radius` above and `radius` to the left of the block's first.
  __shared__ float tile[height + 2 * radius][width + 2 * radius];
  const int x = static_cast<int>(threadIdx.x);
  const int y = static_cast<int>(threadIdx.y);
  const int row = static_cast<int>(blockIdx.x / tiles_across) * height + y;
  const int column = static_cast<int>(blockIdx.x % tiles_across) * width + x;

  // Each thread loads its own pixel, and those near an edge of the tile load the halo beyond it.
  // TODO: Draw the tile, and shade the cells that these five fill.
  tile[y + radius][x + radius] = in.at(row, column);
  if (x < radius) tile[y + radius][x] = in.at(row, column - radius);
  if (x >= width - radius) tile[y + radius][x + 2 * radius] = in.at(row, column + radius);
  if (y < radius) tile[y][x + radius] = in.at(row - radius, column);
  if (y >= height - radius) tile[y + 2 * radius][x + radius] = in.at(row + radius, column);
  __syncthreads();

  // TODO: The thread below this one reads 20 of the same 25 cells.
  float sum = 0;
  for (int i = 0; i < span; ++i) {
    for (int j = 0; j < span; ++j) sum += constant_filter.weights[i][j] * tile[y + i][x + j];
  }
  if (row < in.rows && column < in.columns) out[row * in.columns + column] = sum;
}

// Filters an image of rows x columns floats, stored row after row. out's pixel in row r and column
// c is the sum, over i and j from 0 to 4, of filter.weights[i][j] times in's pixel in row r + i - 2
// and column c + j - 2. Beyond an edge of the image, the nearest pixel within it stands in.
// `in` and `out` are device memory, aligned as cudaMalloc aligns, and `filter` is on the host. Each
// side is from 0 to a million, with at most 2 billion pixels in all. Every number is finite.
void convolve(const float* in, float* out, std::size_t rows, std::size_t columns,
              const Filter& filter) {
  const auto tiles_down = static_cast<unsigned>((rows + height - 1) / height);
  const auto tiles_across = static_cast<unsigned>((columns + width - 1) / width);
  const unsigned tiles = tiles_down * tiles_across;
  if (tiles == 0) return;
  const Image image{in, static_cast<int>(rows), static_cast<int>(columns)};
  cudaMemcpyToSymbolAsync(constant_filter, &filter, sizeof filter);
  convolve_tiles<<<tiles, dim3(width, height)>>>(image, out, tiles_across);
}
