// Lesson 17, solved. Transpose.
#include <cstddef>

constexpr unsigned side = 64;       // Of a tile.
constexpr unsigned block_rows = 8;  // A block is `side` threads wide, and this many high.
constexpr unsigned sector = 8;      // In floats.

// Each block moves one tile. It reads along the rows of `in`, and writes along the rows of `out`.
// It also holds so many rows from `above` its tile.
template <unsigned above>
__global__ void transpose_tiles(const float* in, float* out, std::size_t rows, std::size_t columns,
                                unsigned tiles_down) {
  constexpr unsigned height = above + side;
  // With one spare cell in each row, the cells of a column lie in different banks.
  __shared__ float tile[height][side + 1];
  // Neighbouring blocks go down `in`, so that they write side by side in `out`. A row above
  // row 0 wraps round to a huge number, which the tests below leave out.
  const std::size_t first_row = std::size_t{blockIdx.x % tiles_down} * side - above;
  const std::size_t first_column = std::size_t{blockIdx.x / tiles_down} * side;
  const unsigned x = threadIdx.x;

  // Start every load before using any, so that they wait for memory together.
  float loaded[height / block_rows];
  for (unsigned k = 0; k < height / block_rows; ++k) {
    const std::size_t row = first_row + k * block_rows + threadIdx.y;
    const std::size_t column = first_column + x;
    loaded[k] = row < rows && column < columns ? in[row * columns + column] : 0;
  }
  for (unsigned k = 0; k < height / block_rows; ++k) {
    tile[k * block_rows + threadIdx.y][x] = loaded[k];
  }
  __syncthreads();

  for (unsigned k = 0; k < side / block_rows; ++k) {
    const unsigned y = k * block_rows + threadIdx.y;
    const std::size_t out_row = first_column + y;
    // A row of `out` may begin within a sector. Start that much earlier, to write whole sectors.
    const unsigned from = x + above - (above == 0 ? 0 : out_row * rows % sector);
    const std::size_t out_column = first_row + from;
    // `out` has `columns` rows, and each is `rows` long.
    if (out_row < columns && out_column < rows) out[out_row * rows + out_column] = tile[from][y];
  }
}

// `in` is a matrix of rows x columns floats, stored row after row. Writes its transpose to `out`.
// Both are device memory. Each side is from 0 to a million, and there are at most 2 billion
// elements in all.
void transpose(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const unsigned above = rows % sector == 0 ? 0 : sector;
  const auto tiles_down = static_cast<unsigned>((rows + above + side - 1) / side);
  const auto tiles_across = static_cast<unsigned>((columns + side - 1) / side);
  // The grid has one dimension, since a second could count only 65,535 tiles.
  const unsigned tiles = tiles_down * tiles_across;
  if (tiles == 0) return;
  const dim3 block(side, block_rows);
  if (above == 0) {
    transpose_tiles<0><<<tiles, block>>>(in, out, rows, columns, tiles_down);
  } else {
    transpose_tiles<sector><<<tiles, block>>>(in, out, rows, columns, tiles_down);
  }
}
