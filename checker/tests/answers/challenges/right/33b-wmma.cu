// passes 33b
// wmma on two padded stages in static shared memory, and an epilogue that goes through a strip.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstddef>

namespace wmma = nvcuda::wmma;

constexpr unsigned warps = 8;
constexpr unsigned block_size = 32 * warps;
constexpr unsigned side = 128;
constexpr unsigned depth = 32;
constexpr unsigned pitch = depth + 8;

using Slice = __nv_bfloat16[side][pitch];
using Strip = float[16][32];
using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;
struct Stage {
  Slice a, b;
};
union alignas(32) Shared {
  Stage stages[2];
  Strip strips[warps];
};

// Starts to copy a slice. Past an edge, it writes zeros at once.
__device__ void start_slice(Slice& slice, const __nv_bfloat16* matrix, unsigned rows,
                            unsigned inner, unsigned top, unsigned start) {
  const unsigned k = threadIdx.x % 4 * 8;
#pragma unroll
  for (unsigned first = 0; first < side; first += block_size / 4) {
    const unsigned row = first + threadIdx.x / 4;
    if (top + row < rows && start + k < inner)
      __pipeline_memcpy_async(&slice[row][k], &matrix[std::size_t{top + row} * inner + start + k],
                              16);
    else
      *reinterpret_cast<uint4*>(&slice[row][k]) = uint4{};
  }
}

__device__ void multiply_slices(Sum (&sums)[4][2], const Stage& stage, unsigned top,
                                unsigned left) {
#pragma unroll
  for (unsigned k = 0; k < depth; k += 16) {
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __nv_bfloat16, wmma::col_major> from_b[2];
    wmma::load_matrix_sync(from_b[0], &stage.b[left][k], pitch);
    wmma::load_matrix_sync(from_b[1], &stage.b[left + 16][k], pitch);
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16, wmma::row_major> from_a;
      wmma::load_matrix_sync(from_a, &stage.a[top + 16 * i][k], pitch);
      wmma::mma_sync(sums[i][0], from_a, from_b[0], sums[i][0]);
      wmma::mma_sync(sums[i][1], from_a, from_b[1], sums[i][1]);
    }
  }
}

__global__ void __launch_bounds__(block_size, 2)
    layer_tiles(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
                __nv_bfloat16* c, unsigned rows, unsigned inner, unsigned columns) {
  __shared__ Shared shared;
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const unsigned top = blockIdx.y * side;
  const unsigned left = blockIdx.x * side;
  const unsigned patch_top = warp / 4 * 64;
  const unsigned patch_left = warp % 4 * 32;

  Sum sums[4][2];
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0);

  const auto start = [&](unsigned n) {
    start_slice(shared.stages[n % 2].a, a, rows, inner, top, n * depth);
    start_slice(shared.stages[n % 2].b, b, columns, inner, left, n * depth);
    __pipeline_commit();
  };
  const unsigned slices = (inner + depth - 1) / depth;
  start(0);
  for (unsigned n = 0; n < slices; ++n) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (n + 1 < slices) start(n + 1);
    multiply_slices(sums, shared.stages[n % 2], patch_top, patch_left);
  }
  __syncthreads();  // The strips take the place of the stages.

  // A lane finishes one column of the patch.
  Strip& strip = shared.strips[warp];
  const unsigned column = left + patch_left + lane;
  const float shift = column < columns ? __bfloat162float(bias[column]) : 0;
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    wmma::store_matrix_sync(&strip[0][0], sums[i][0], 32, wmma::mem_row_major);
    wmma::store_matrix_sync(&strip[0][16], sums[i][1], 32, wmma::mem_row_major);
    __syncwarp();
    for (unsigned y = 0; y < 16; ++y) {
      const unsigned row = top + patch_top + 16 * i + y;
      const float x = strip[y][lane] + shift;
      if (row < rows && column < columns)
        c[std::size_t{row} * columns + column] = __float2bfloat16(x / (1 + expf(-x)));
    }
    __syncwarp();
  }
}

void layer(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
           __nv_bfloat16* c, std::size_t rows, std::size_t inner, std::size_t columns) {
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  layer_tiles<<<tiles, block_size>>>(a, b, bias, c, rows, inner, columns);
}
