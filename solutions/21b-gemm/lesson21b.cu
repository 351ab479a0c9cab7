// Challenge 21b, solved. GEMM.
#include <cstddef>

constexpr unsigned block_side = 16;            // A block is this many threads wide and high.
constexpr unsigned patch = 8;                  // A thread keeps patch x patch sums in registers,
constexpr unsigned side = block_side * patch;  // so a block works out a tile of c this large,
constexpr unsigned depth = 16;                 // from slices of a and b that are this thick.
constexpr unsigned block_size = block_side * block_side;

// A slice lies as it does in its matrix. The spare cell spreads each column over the banks.
using Slice = float[side][depth + 1];

// The rows of both a and b run along the inner dimension, so this serves for both. The whole block
// calls it, and copies the slice whose corner is at (top, start). Past an edge, it takes 0.
__device__ void load_slice(Slice& slice, const float* matrix, std::size_t rows, std::size_t inner,
                           std::size_t top, std::size_t start) {
  static_assert(depth == block_side, "A row of threads loads a row of the slice.");
  const std::size_t k = start + threadIdx.x;
  for (unsigned i = 0; i < patch; ++i) {
    const unsigned y = threadIdx.y + i * block_side;
    slice[y][threadIdx.x] = top + y < rows && k < inner ? matrix[(top + y) * inner + k] : 0;
  }
}

// A thread's rows, and its columns, are block_side apart, so neighbouring threads have neighbouring
// ones. Two blocks are to share a multiprocessor, so that one can add while the other loads.
__global__ void __launch_bounds__(block_size, 2)
    gemm_tiles(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
               std::size_t columns, float alpha, float beta) {
  __shared__ Slice a_slice;
  __shared__ Slice b_slice;
  const std::size_t top = blockIdx.y * side;
  const std::size_t left = blockIdx.x * side;

  float sums[patch][patch] = {};
  for (std::size_t start = 0; start < inner; start += depth) {
    load_slice(a_slice, a, rows, inner, top, start);
    load_slice(b_slice, b, columns, inner, left, start);
    __syncthreads();  // Nobody reads the slices until they are whole.

#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      float from_a[patch];
      float from_b[patch];
      for (unsigned i = 0; i < patch; ++i) {
        from_a[i] = a_slice[threadIdx.y + i * block_side][k];
        from_b[i] = b_slice[threadIdx.x + i * block_side][k];
      }
      for (unsigned i = 0; i < patch; ++i) {
        for (unsigned j = 0; j < patch; ++j) sums[i][j] += from_a[i] * from_b[j];
      }
    }
    __syncthreads();  // Nobody overwrites the slices until all have read them.
  }

  // Unrolled, every index into `sums` is a constant, and so it can stay in registers.
#pragma unroll
  for (unsigned i = 0; i < patch; ++i) {
    const std::size_t row = top + threadIdx.y + i * block_side;
    for (unsigned j = 0; j < patch; ++j) {
      const std::size_t column = left + threadIdx.x + j * block_side;
      if (row < rows && column < columns) {
        float& element = c[row * columns + column];
        element = alpha * sums[i][j] + beta * element;
      }
    }
  }
}

// c = alpha * a x transpose(b) + beta * c, where a is rows x inner, b is columns x inner, and c is
// rows x columns. All are device memory, aligned as cudaMalloc aligns, and stored row after row.
// c arrives holding numbers, and every number is finite.
// rows and columns are from 1 to a million, and inner from 1 to 70,000, as long as all three
// matrices fit on the card: one may have over 2^32 elements.
void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta) {
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  gemm_tiles<<<tiles, dim3(block_side, block_side)>>>(a, b, c, rows, inner, columns, alpha, beta);
}
