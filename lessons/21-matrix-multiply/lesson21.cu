// Lesson 21. Matrix multiply. Read README.md first, then run: ./lab check 21
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned side = 128;  // A block works out a tile of c that is this wide and high,
constexpr unsigned depth = 8;   // from slices of a and b that are this thick.
constexpr unsigned apart = block_size / depth;
constexpr unsigned loads = side / apart;  // By each thread, from each slice.
constexpr unsigned patch = 8;             // A thread keeps patch x patch sums in its registers.

// A thread's rows, and its columns, are two runs of four, half a tile apart. Neighbouring threads
// then read neighbouring cells.
__device__ unsigned place_in_tile(unsigned thread, unsigned i) {
  return 4 * thread + i % 4 + i / 4 * (side / 2);
}

__device__ void read_patch(const float* row, unsigned thread, float (&values)[patch]) {
  for (unsigned i = 0; i < patch; i += 4) {
    const float4 run = *reinterpret_cast<const float4*>(&row[place_in_tile(thread, i)]);
    values[i] = run.x;
    values[i + 1] = run.y;
    values[i + 2] = run.z;
    values[i + 3] = run.w;
  }
}

// Two blocks are to share a multiprocessor, so the compiler must be sparing with registers.
__global__ void __launch_bounds__(block_size, 2)
    multiply_tiles(const float* a, const float* b, float* c, unsigned rows, unsigned inner,
                   unsigned columns) {
  // a's slice is stored transposed, and padded so that storing it has no bank conflicts.
  __shared__ __align__(16) float a_slice[depth][side + 4];
  __shared__ __align__(16) float b_slice[depth][side];
  const unsigned t = threadIdx.x;
  const unsigned tiles_across = (columns + side - 1) / side;
  const unsigned first_row = blockIdx.x / tiles_across * side;
  const unsigned first_column = blockIdx.x % tiles_across * side;

  // A thread fetches cells that are 32 apart, down a column of a's slice and along a row of b's.
  const unsigned a_row = first_row + t / depth;
  const unsigned b_column = first_column + t % apart;
  const float* a_from = a + std::size_t{a_row} * inner + t % depth;
  const float* b_from = b + std::size_t{t / apart} * columns + b_column;
  float a_next[loads];
  float b_next[loads];
  // Reads column start + t % depth of a, and row start + t / apart of b. Past an edge, it takes 0.
  const auto fetch = [&](unsigned start) {
    const bool in_a = start + t % depth < inner;
    // TODO: Past `inner`, a's value is 0, so it hardly matters what is read from b. Or does it?
    for (unsigned i = 0; i < loads; ++i) {
      a_next[i] = in_a && a_row + i * apart < rows ? a_from[std::size_t{inner} * i * apart] : 0;
      b_next[i] = b_column + i * apart < columns ? b_from[i * apart] : 0;
    }
    a_from += depth;
    b_from += std::size_t{depth} * columns;
  };

  const unsigned x = t % (side / patch);
  const unsigned y = t / (side / patch);
  float sums[patch][patch] = {};
  fetch(0);
  for (unsigned start = 0; start < inner; start += depth) {
    for (unsigned i = 0; i < loads; ++i) {
      a_slice[t % depth][t / depth + i * apart] = a_next[i];
      b_slice[t / apart][t % apart + i * apart] = b_next[i];
    }
    __syncthreads();       // Nobody reads the slices until they are whole.
    fetch(start + depth);  // These loads are on their way while the sums grow.

#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      float down[patch];
      float across[patch];
      read_patch(a_slice[k], y, down);
      read_patch(b_slice[k], x, across);
      for (unsigned i = 0; i < patch; ++i) {
        for (unsigned j = 0; j < patch; ++j) sums[i][j] += down[i] * across[j];
      }
    }
    // TODO: A fast thread now goes on to the next turn, while a slow one is still above.
  }

#pragma unroll
  for (unsigned i = 0; i < patch; ++i) {
    const unsigned row = first_row + place_in_tile(y, i);
    for (unsigned j = 0; j < patch; ++j) {
      const unsigned column = first_column + place_in_tile(x, j);
      if (row < rows && column < columns) c[std::size_t{row} * columns + column] = sums[i][j];
    }
  }
}

// c = a x b, where a is rows x inner and b is inner x columns. All are device memory, stored row
// after row, and c arrives uninitialised. rows and columns are from 1 to a million, and inner from
// 1 to 70,000, and no matrix has over 2 billion elements.
void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  const std::size_t tiles = (rows + side - 1) / side * ((columns + side - 1) / side);
  multiply_tiles<<<tiles, block_size>>>(a, b, c, rows, inner, columns);
}
