// Lesson 24, solved. Convolution.
#include <cstddef>

struct Filter {
  float weights[5][5];
};

constexpr int radius = 2;  // How far the filter reaches from its centre.
constexpr int span = 2 * radius + 1;
constexpr int halo = 2 * radius;  // The extra rows, and the extra columns, of a tile.
constexpr int width = 128;  // Of the tile that a block works out, with a thread for each column.
constexpr int height = 24;  // So a thread has this many sums.

struct Image {
  const float* pixels;
  int rows;
  int columns;

  // Beyond an edge, this gives the nearest pixel within it.
  __device__ float at(int row, int column) const {
    return pixels[min(max(row, 0), rows - 1) * columns + min(max(column, 0), columns - 1)];
  }
};

// A kernel's arguments are in constant memory, so the filter gets there with no copy of its own.
__global__ void __launch_bounds__(width)
    convolve_tiles(Image in, float* out, Filter filter, unsigned tiles_across) {
  // tile[0][0] is the pixel that lies `radius` above and `radius` to the left of the block's first.
  __shared__ float tile[height + halo][width + halo];
  const int x = static_cast<int>(threadIdx.x);
  const int top = static_cast<int>(blockIdx.x / tiles_across) * height;
  const int left = static_cast<int>(blockIdx.x % tiles_across) * width;
  const auto load = [&](int y, int column) {
    tile[y][column] = in.at(top + y - radius, left + column - radius);
  };

  // Each thread loads its own column, from top to bottom.
#pragma unroll
  for (int y = 0; y < height + halo; ++y) load(y, x + radius);
  // The two columns of halo on either side are shared out, a cell to a thread.
  static_assert((height + halo) * halo <= width);
  const int side = x % halo;
  if (x / halo < height + halo) load(x / halo, side < radius ? side : width + side);
  __syncthreads();

  // Each cell is read once, and goes into every sum that wants it. Once the loops are written out,
  // the tests are gone and each index is a constant, so the sums are in registers.
  float sums[height] = {};
#pragma unroll
  for (int y = 0; y < height + halo; ++y) {
    for (int j = 0; j < span; ++j) {
      const float cell = tile[y][x + j];
      for (int i = 0; i < span; ++i) {
        if (y - i >= 0 && y - i < height) sums[y - i] += filter.weights[i][j] * cell;
      }
    }
  }

  if (left + x >= in.columns) return;
#pragma unroll
  for (int y = 0; y < height; ++y) {
    if (top + y < in.rows) out[(top + y) * in.columns + left + x] = sums[y];
  }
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
  convolve_tiles<<<tiles, width>>>(image, out, filter, tiles_across);
}
