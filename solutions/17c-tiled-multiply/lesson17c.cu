// Challenge 17c, solved. Tiled multiply.
#include <cstddef>

constexpr unsigned side = 16;  // Of a tile, and of a block.

// Past an edge it gives 0, which adds nothing to a sum.
__device__ float element(const float* matrix, std::size_t rows, std::size_t columns,
                         std::size_t row, std::size_t column) {
  return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

// Each block works out one tile of c, and each thread one element of that.
__global__ void multiply_tiles(const float* a, const float* b, float* c, std::size_t rows,
                               std::size_t inner, std::size_t columns) {
  __shared__ float a_tile[side][side];
  __shared__ float b_tile[side][side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const std::size_t row = blockIdx.y * side + y;
  const std::size_t column = blockIdx.x * side + x;

  // A thread that lies outside c must stay, since others need what it loads.
  float sum = 0;
  for (std::size_t start = 0; start < inner; start += side) {
    a_tile[y][x] = element(a, rows, inner, row, start + x);
    b_tile[y][x] = element(b, inner, columns, start + y, column);
    __syncthreads();  // Nobody reads the tiles until they are whole.

    for (unsigned k = 0; k < side; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // Nobody overwrites the tiles until all have read them.
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

// c = a x b, where a is rows x inner, b is inner x columns, and c is rows x columns. All are device
// memory, aligned as cudaMalloc aligns, and stored row after row. c arrives uninitialised.
// rows and columns are from 1 to a million, and inner from 1 to 70,000, as long as all three
// matrices fit on the card: one may have over 2^32 elements. Every number is finite.
void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  // A million rows make 62,500 tiles, and a grid may be 65,535 high.
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  multiply_tiles<<<tiles, dim3(side, side)>>>(a, b, c, rows, inner, columns);
}
