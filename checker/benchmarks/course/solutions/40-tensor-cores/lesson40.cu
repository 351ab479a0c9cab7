// A product of any size on the tensor cores. Each of a block's four warps makes 32 × 32 results.
#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

constexpr int side = 64;
constexpr int depth = 32;
constexpr int threads = 128;

// With zeros where the tile hangs over the matrix's edge.
template <int height, int width, int pitch>
__device__ void load(half (&tile)[height][pitch], const half* matrix, int2 corner, int2 size) {
  for (int i = 8 * threadIdx.x; i < height * width; i += 8 * threads) {
    const int row = corner.y + i / width;
    const int column = corner.x + i % width;
    half* to = &tile[i / width][i % width];
    const half* from = matrix + std::size_t(row) * size.x + column;
    if (row < size.y && column + 8 <= size.x && std::size_t(from) % 16 == 0)
      *reinterpret_cast<int4*>(to) = *reinterpret_cast<const int4*>(from);
    else
      for (int k = 0; k < 8; ++k)
        to[k] = row < size.y && column + k < size.x ? from[k] : half{0.0F};
  }
}

__global__ void product(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  __shared__ alignas(32) half a_tile[side][depth + 8];
  __shared__ alignas(32) half b_tile[depth][side + 8];
  __shared__ alignas(32) float c_tile[side][side];
  const int top = blockIdx.y * side;
  const int left = blockIdx.x * side;
  const int y = threadIdx.x / 64 * 32;
  const int x = threadIdx.x / 32 % 2 * 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) wmma::fill_fragment(sum, 0);

  for (int first = 0; first < inner; first += depth) {
    load<side, depth>(a_tile, a, {first, top}, {inner, rows});
    load<depth, side>(b_tile, b, {left, first}, {columns, inner});
    __syncthreads();
    for (int k = 0; k < depth; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> as[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> bs[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(as[i], &a_tile[y + 16 * i][k], depth + 8);
        wmma::load_matrix_sync(bs[i], &b_tile[k][x + 16 * i], side + 8);
      }
      for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i], as[i / 2], bs[i % 2], sums[i]);
    }
    __syncthreads();
  }

  for (int i = 0; i < 4; ++i)
    wmma::store_matrix_sync(&c_tile[y + i / 2 * 16][x + i % 2 * 16], sums[i], side,
                            wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < side * side; i += threads)
    if (top + i / side < rows && left + i % side < columns)
      c[std::size_t(top + i / side) * columns + left + i % side] = c_tile[i / side][i % side];
}

void multiply(const half* a, const half* b, float* c, int rows, int inner, int columns) {
  const dim3 grid((columns + side - 1) / side, (rows + side - 1) / side);
  product<<<grid, threads>>>(a, b, c, rows, inner, columns);
}
