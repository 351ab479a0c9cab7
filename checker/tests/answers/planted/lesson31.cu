#include <cuda_fp16.h>
#include <mma.h>

#include "planted.cuh"

using namespace nvcuda::wmma;

struct Slips {
  bool coarse, no_zeros, whole_pieces;
  int pitch;
};

// Four warps with 2 x 2 fragments each, and the whole tile through shared memory at the end.
__global__ void quarters(const half* a, const half* b, float* c, int m, int k, int n, Slips slips) {
  __shared__ __align__(32) half left[64 * 40], right[64 * 40];
  __shared__ __align__(32) float tile[64][68];
  const int t = threadIdx.x, y = t / 64 * 32, x = t / 32 % 2 * 32, pitch = slips.pitch;
  const int row = blockIdx.y * 64, column = blockIdx.x * 64;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  int4 next[4];
  const auto fetch = [&](int d) {
    for (int i = 0; i < 4; ++i) {
      const int r = (i < 2 ? row : column) + t / 4 + i % 2 * 32;
      if (d < k && r < (i < 2 ? m : n))
        next[i] = *(const int4*)&(i < 2 ? a : b)[r * k + d];
      else if (!slips.no_zeros || d < 32)
        next[i] = {};
    }
  };
  fetch(t % 4 * 8);
  for (int start = 0; start < k; start += 32) {
    for (int i = 0; i < 4; ++i)
      *(int4*)&(i < 2 ? left : right)[(t / 4 + i % 2 * 32) * pitch + t % 4 * 8] = next[i];
    __syncthreads();
    fetch(start + 32 + t % 4 * 8);
    for (int d = 0; d < 32; d += 16)
      for (int i = 0; i < 4; ++i) {
        fragment<matrix_a, 16, 16, 16, half, row_major> p;
        fragment<matrix_b, 16, 16, 16, half, col_major> q;
        load_matrix_sync(p, &left[(y + i / 2 * 16) * pitch + d], pitch);
        load_matrix_sync(q, &right[(x + i % 2 * 16) * pitch + d], pitch);
        mma_sync(sums[i], p, q, sums[i]);
      }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    const int top = y + i / 2 * 16, side = x + i % 2 * 16;
    store_matrix_sync(&tile[top][side], sums[i], 68, mem_row_major);
    if (slips.whole_pieces && row + top < m && column + side < n)
      store_matrix_sync(&c[(row + top) * n + column + side], sums[i], n, mem_row_major);
  }
  __syncthreads();
  for (int r = t / 64; r < 64 && row + r < m && column + t % 64 < n; r += 2)
    c[(row + r) * n + column + t % 64] =
        slips.coarse ? float(half(tile[r][t % 64])) : tile[r][t % 64];
}

void multiply(const half* a, const half* b, float* c, size_t m, size_t k, size_t n) {
  const Slips slips{
      planted("coarse"),              // coarse: a wrong element
      planted("no-zeros"),            // no-zeros: a wrong element
      planted("whole-pieces"),        // whole-pieces: out of bounds in global memory
      planted("unpadded") ? 32 : 40,  // unpadded: bank conflicts
  };
  quarters<<<dim3((n + 63) / 64, (m + 63) / 64), 128>>>(a, b, c, m, k, n, slips);
}
