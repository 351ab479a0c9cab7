// Lesson 21, solved. Matrix multiply.
#include <cstddef>

constexpr unsigned block_side = 16;
constexpr unsigned block_size = block_side * block_side;

// Neighbouring cells that one load can read: four, unless a thread has fewer.
template <unsigned count, unsigned length = (count < 4 ? count : 4)>
struct alignas(length * sizeof(float)) Run {
  float cells[length];
};

// A thread's rows, and its columns, are runs that lie far apart. Neighbouring threads then read
// neighbouring cells.
template <unsigned count>
__device__ unsigned place_in_tile(unsigned thread, unsigned i) {
  constexpr unsigned length = sizeof(Run<count>) / sizeof(float);
  return length * thread + i % length + i / length * length * block_side;
}

template <unsigned count>
__device__ void read_patch(const float* row, unsigned thread, float (&values)[count]) {
  for (unsigned i = 0; i < count;) {
    const auto run = *reinterpret_cast<const Run<count>*>(&row[place_in_tile<count>(thread, i)]);
    for (const float cell : run.cells) values[i++] = cell;
  }
}

// A thread keeps a patch of high x wide sums in its registers, and the slices are `depth` thick.
// Two blocks are to share a multiprocessor, so the compiler must be sparing with registers.
template <unsigned high, unsigned wide, unsigned depth>
__global__ void __launch_bounds__(block_size, 2)
    multiply_tiles(const float* a, const float* b, float* c, unsigned rows, unsigned inner,
                   unsigned columns) {
  constexpr unsigned tile_rows = high * block_side;
  constexpr unsigned tile_columns = wide * block_side;
  constexpr unsigned apart = block_size / depth;
  // a's slice is stored transposed. Both are padded, to spread their stores over the banks.
  __shared__ __align__(16) float a_slice[depth][tile_rows + 4];
  __shared__ __align__(16) float b_slice[depth][tile_columns + apart % 32];
  const unsigned t = threadIdx.x;
  const unsigned tiles_across = (columns + tile_columns - 1) / tile_columns;
  const unsigned first_row = blockIdx.x / tiles_across * tile_rows;
  const unsigned first_column = blockIdx.x % tiles_across * tile_columns;

  // A thread fetches cells that are `apart`, down a column of a's slice and along a row of b's.
  const unsigned a_row = first_row + t / depth;
  const unsigned b_column = first_column + t % apart;
  const float* a_from = a + std::size_t{a_row} * inner + t % depth;
  const float* b_from = b + std::size_t{t / apart} * columns + b_column;
  constexpr unsigned a_loads = tile_rows / apart;
  constexpr unsigned b_loads = tile_columns / apart;
  float a_next[a_loads];
  float b_next[b_loads];
  // Reads column start + t % depth of a, and row start + t / apart of b. Past an edge, it takes 0.
  const auto fetch = [&](unsigned start) {
    const bool in_a = start + t % depth < inner;
    const bool in_b = start + t / apart < inner;
    for (unsigned i = 0; i < a_loads; ++i) {
      a_next[i] = in_a && a_row + i * apart < rows ? a_from[std::size_t{inner} * i * apart] : 0;
    }
    for (unsigned i = 0; i < b_loads; ++i) {
      b_next[i] = in_b && b_column + i * apart < columns ? b_from[i * apart] : 0;
    }
    a_from += depth;
    b_from += std::size_t{depth} * columns;
  };

  const unsigned x = t % block_side;
  const unsigned y = t / block_side;
  float sums[high][wide] = {};
  fetch(0);
  for (unsigned start = 0; start < inner; start += depth) {
    for (unsigned i = 0; i < a_loads; ++i) a_slice[t % depth][t / depth + i * apart] = a_next[i];
    for (unsigned i = 0; i < b_loads; ++i) b_slice[t / apart][t % apart + i * apart] = b_next[i];
    __syncthreads();       // Nobody reads the slices until they are whole.
    fetch(start + depth);  // These loads are on their way while the sums grow.

#pragma unroll
    for (unsigned k = 0; k < depth; ++k) {
      float down[high];
      float across[wide];
      read_patch(a_slice[k], y, down);
      read_patch(b_slice[k], x, across);
      for (unsigned i = 0; i < high; ++i) {
        for (unsigned j = 0; j < wide; ++j) sums[i][j] += down[i] * across[j];
      }
    }
    __syncthreads();  // Nobody overwrites the slices until all have read them.
  }

#pragma unroll
  for (unsigned i = 0; i < high; ++i) {
    const unsigned row = first_row + place_in_tile<high>(y, i);
    for (unsigned j = 0; j < wide; ++j) {
      const unsigned column = first_column + place_in_tile<wide>(x, j);
      if (row < rows && column < columns) c[std::size_t{row} * columns + column] = sums[i][j];
    }
  }
}

// c = a x b, where a is rows x inner and b is inner x columns. All are device memory, stored row
// after row, and c arrives uninitialised. rows and columns are from 1 to a million, and inner from
// 1 to 70,000, and no matrix has over 2 billion elements.
void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  const auto tiles = [&](unsigned tile_rows, unsigned tile_columns) {
    return (rows + tile_rows - 1) / tile_rows * ((columns + tile_columns - 1) / tile_columns);
  };
  int device = 0;
  int multiprocessors = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  // Large tiles use each number best, but a small matrix has too few of them to fill the card.
  const std::size_t half = multiprocessors / 2;
  if (tiles(128, 128) >= 3 * half) {
    multiply_tiles<8, 8, 16><<<tiles(128, 128), block_size>>>(a, b, c, rows, inner, columns);
  } else if (tiles(128, 64) >= half) {
    multiply_tiles<8, 4, 16><<<tiles(128, 64), block_size>>>(a, b, c, rows, inner, columns);
  } else {
    multiply_tiles<4, 2, 32><<<tiles(64, 32), block_size>>>(a, b, c, rows, inner, columns);
  }
}
