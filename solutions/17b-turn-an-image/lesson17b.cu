// Challenge 17b, solved. Turn an image.
#include <cstddef>

constexpr unsigned side = 32;       // Of a tile.
constexpr unsigned block_rows = 8;  // A block is `side` threads wide, and this many high.

// Each block fills one tile of `out`. Pixel (row, column) there is pixel (height - 1 - column, row)
// of `in`.
__global__ void turn_tiles(const unsigned* in, unsigned* out, std::size_t height,
                           std::size_t width) {
  // The tile as it will lie in `out`. The spare cell spreads each column over all the banks.
  __shared__ unsigned turned[side][side + 1];
  const std::size_t top = blockIdx.y * side;
  const std::size_t left = blockIdx.x * side;

  // A warp fills a column of the tile, which is a piece of a row of `in`.
  for (unsigned step = 0; step < side; step += block_rows) {
    const unsigned y = threadIdx.x;
    const unsigned x = step + threadIdx.y;
    const bool is_inside = top + y < width && left + x < height;
    turned[y][x] = is_inside ? in[(height - 1 - (left + x)) * width + top + y] : 0;
  }
  __syncthreads();

  // A warp stores a row of the tile, which is a piece of a row of `out`.
  for (unsigned step = 0; step < side; step += block_rows) {
    const unsigned y = step + threadIdx.y;
    const unsigned x = threadIdx.x;
    if (top + y < width && left + x < height) out[(top + y) * height + left + x] = turned[y][x];
  }
}

// Writes `in`, turned clockwise by 90 degrees, to `out`: the top row becomes the rightmost column.
// `in` is `height` rows of `width` pixels. `out` is `width` rows of `height`, and arrives
// uninitialised. Both are device memory, aligned as cudaMalloc aligns, and stored row after row.
// Each side is from 1 to a million, as long as both fit on the card: there may be over 2^32 pixels.
void turn_clockwise(const unsigned* in, unsigned* out, std::size_t height, std::size_t width) {
  // A million rows make 31,250 tiles, and a grid may be 65,535 high.
  const dim3 tiles((height + side - 1) / side, (width + side - 1) / side);
  turn_tiles<<<tiles, dim3(side, block_rows)>>>(in, out, height, width);
}
