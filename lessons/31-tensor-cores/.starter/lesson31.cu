// Lesson 31. Tensor cores. Read README.md first, then run: ./lab check 31
#include <cuda_fp16.h>
#include <mma.h>

#include <cstddef>

constexpr unsigned warps = 8;
constexpr unsigned block_size = 32 * warps;
constexpr unsigned side = 128;       // A block works out a tile of c that is this wide and high,
constexpr unsigned depth = 64;       // from slices of a and b that are this thick.
constexpr unsigned patch_rows = 64;  // A warp works out a patch of the tile.
constexpr unsigned patch_columns = 32;

constexpr unsigned pitch = depth;  // From one row of a slice to the next.
using Slice = __half[side][pitch];
using Strip = float[16][patch_columns];  // Some rows of a patch, on their way to c.

// Both would not fit in 48 KB, so the strips take the place of the slices when the sums are done.
union alignas(32) Shared {
  struct {
    Slice a, b;
  } slices;
  Strip strips[warps];
};

// Takes the slice whose first element is in row `top` and column `start`, 8 halves with each load.
// Past an edge, it takes zeros.
__device__ void load_slice(Slice& slice, const __half* matrix, unsigned rows, unsigned inner,
                           unsigned top, unsigned start) {
  constexpr unsigned threads_in_row = depth / 8;
  const unsigned k = threadIdx.x % threads_in_row * 8;
#pragma unroll
  for (unsigned first = 0; first < side; first += block_size / threads_in_row) {
    const unsigned row = first + threadIdx.x / threads_in_row;
    uint4 eight = {};
    if (top + row < rows && start + k < inner)
      eight = *reinterpret_cast<const uint4*>(&matrix[std::size_t{top + row} * inner + start + k]);
    *reinterpret_cast<uint4*>(&slice[row][k]) = eight;
  }
}

// A warp copies as much of its strip as lies within c, to row `top` and column `left`.
__device__ void store_strip(const Strip& strip, float* c, unsigned rows, unsigned columns,
                            unsigned top, unsigned left) {
  __syncwarp();  // Every lane has written its part of the strip.
  for (unsigned at = threadIdx.x % 32 * 4; at < 16 * patch_columns; at += 32 * 4) {
    const unsigned row = at / patch_columns;
    const unsigned column = at % patch_columns;
    if (top + row < rows && left + column < columns)
      *reinterpret_cast<float4*>(&c[std::size_t{top + row} * columns + left + column]) =
          *reinterpret_cast<const float4*>(&strip[row][column]);
  }
  __syncwarp();  // Every lane has read its part, so the strip is free again.
}

__global__ void __launch_bounds__(block_size, 2)
    multiply_tiles(const __half* a, const __half* b, float* c, unsigned rows, unsigned inner,
                   unsigned columns) {
  __shared__ Shared shared;
  const unsigned warp = threadIdx.x / 32;
  const unsigned top = blockIdx.y * side;
  const unsigned left = blockIdx.x * side;
  const unsigned patch_top = warp / (side / patch_columns) * patch_rows;  // Within the tile.
  const unsigned patch_left = warp % (side / patch_columns) * patch_columns;

  // TODO: These sums are made on the ordinary cores, 8 x 8 in each lane. Use the tensor cores.
  const unsigned y = threadIdx.x % 32 / 4;
  const unsigned x = threadIdx.x % 4;
  float sums[8][8] = {};
  for (unsigned start = 0; start < inner; start += depth) {
    __syncthreads();  // Nobody overwrites the slices until all have read them.
    load_slice(shared.slices.a, a, rows, inner, top, start);
    load_slice(shared.slices.b, b, columns, inner, left, start);
    __syncthreads();  // Nobody reads them until they are whole.

    for (unsigned k = 0; k < depth && start + k < inner; ++k) {
      float from_a[8];
      float from_b[8];
      for (unsigned i = 0; i < 8; ++i) {
        from_a[i] = __half2float(shared.slices.a[patch_top + 8 * i + y][k]);
        from_b[i] = __half2float(shared.slices.b[patch_left + 4 * i + x][k]);
      }
      for (unsigned i = 0; i < 8; ++i) {
        for (unsigned j = 0; j < 8; ++j) sums[i][j] += from_a[i] * from_b[j];
      }
    }
  }

  // TODO: Each warp has a strip of its own, so it need not wait for the others. Or must it?
  Strip& strip = shared.strips[warp];
#pragma unroll
  for (unsigned i = 0; i < patch_rows / 16; ++i) {
    for (unsigned j = 0; j < 8; ++j) {
      strip[y][4 * j + x] = sums[2 * i][j];
      strip[y + 8][4 * j + x] = sums[2 * i + 1][j];
    }
    store_strip(strip, c, rows, columns, top + patch_top + 16 * i, left + patch_left);
  }
}

// c = a x transpose(b), summed in floats, where a is rows x inner and b is columns x inner. All are
// device memory, aligned as cudaMalloc aligns, and stored row after row. c arrives uninitialised.
// rows is from 1 to a million. columns is from 8 to a million and inner from 8 to 65,536, and both
// are multiples of 8. No matrix has over 2 billion elements, and every number is finite.
void multiply(const __half* a, const __half* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  const dim3 tiles((columns + side - 1) / side, (rows + side - 1) / side);
  multiply_tiles<<<tiles, block_size>>>(a, b, c, rows, inner, columns);
}
