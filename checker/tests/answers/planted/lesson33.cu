#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "planted.cuh"

using namespace nvcuda::wmma;
using Number = __nv_bfloat16;

struct Slips {
  bool short_wait, no_commit, early_refill, waits_at_once;
};

// Two padded stages and two barriers a turn, with the toolkit's own functions in place of PTX.
__global__ void __launch_bounds__(256, 2)
    two_stages(const Number* a, const Number* b, Number* c, int m, int k, int n, Slips slips) {
  __shared__ __align__(32) Number stages[2][256][40];
  __shared__ __align__(32) float pieces[8][256];
  const int t = threadIdx.x, warp = t / 32, y = warp / 4 * 64, x = warp % 4 * 32;
  const int row = blockIdx.y * 128, column = blockIdx.x * 128;
  const auto fetch = [&](int start) {
    if (slips.no_commit && start >= k) return;
    for (int i = 0, d = start + t % 4 * 8; i < 4; ++i) {
      const int r = (i < 2 ? row : column) + i % 2 * 64 + t / 4;
      Number* to = &stages[start / 32 % 2][64 * i + t / 4][t % 4 * 8];
      if (d < k && r < (i < 2 ? m : n))
        __pipeline_memcpy_async(to, &(i < 2 ? a : b)[r * k + d], 16);
      else
        *(int4*)to = {};
    }
    __pipeline_commit();
  };
  fragment<accumulator, 16, 16, 16, float> sums[8];
  for (auto& sum : sums) fill_fragment(sum, 0);
  fetch(0);
  for (int start = 0; start < k; start += 32) {
    fetch(start + 32);
    if (slips.waits_at_once) __pipeline_wait_prior(0);
    if (!slips.short_wait) __pipeline_wait_prior(1);
    __pipeline_wait_prior(2);
    __syncthreads();
    for (int d = 0; d < 32; d += 16) {
      fragment<matrix_a, 16, 16, 16, Number, row_major> p;
      fragment<matrix_b, 16, 16, 16, Number, col_major> q[2];
      for (int j = 0; j < 2; ++j)
        load_matrix_sync(q[j], &stages[start / 32 % 2][128 + x + 16 * j][d], 40);
      for (int i = 0; i < 4; ++i) {
        load_matrix_sync(p, &stages[start / 32 % 2][y + 16 * i][d], 40);
        for (int j = 0; j < 2; ++j) mma_sync(sums[2 * i + j], p, q[j], sums[2 * i + j]);
      }
    }
    if (!slips.early_refill) __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    store_matrix_sync(pieces[warp], sums[i], 16, mem_row_major);
    __syncwarp();
    for (int e = t % 32; e < 256; e += 32) {
      const int r = row + y + i / 2 * 16 + e / 16, j = column + x + i % 2 * 16 + e % 16;
      if (r < m && j < n) c[r * n + j] = pieces[warp][e];
    }
    __syncwarp();
  }
}

void multiply(const Number* a, const Number* b, Number* c, size_t m, size_t k, size_t n) {
  const Slips slips{
      planted("short-wait"),     // short-wait: used before a copy is over
      planted("no-commit"),      // no-commit: used before a copy is over
      planted("early-refill"),   // early-refill: race on shared memory
      planted("waits-at-once"),  // waits-at-once: copies that overlap too little
  };
  two_stages<<<dim3((n + 127) / 128, (m + 127) / 128), 256>>>(a, b, c, m, k, n, slips);
}
