// Lesson 27, solved. Sparse rows.
#include <cstddef>

constexpr int block_size = 128;
constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int quads = 2;  // Of four entries, for each thread.
constexpr int cells = 4 * quads * block_size;
constexpr int tile_size = cells - 4;  // In steps. Its first quad may begin before it.

struct Matrix {
  const int* starts;
  const int* columns;
  const float* values;
  int rows;
  int entries;
};

// Each entry is a step of the work, and so is the end of each row. Row r ends in step
// starts[r + 1] + r. This finds the row that a step belongs to, or `rows` after the last.
__device__ int row_at(const Matrix& matrix, int step) {
  int low = 0;
  int high = matrix.rows;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (matrix.starts[middle + 1] + middle < step) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Finds the row in which each tile begins. Only those rows are shared, so only they need a 0.
__global__ void find_cuts(Matrix matrix, int tiles, int* cuts, float* y) {
  const int tile = blockIdx.x * block_size + threadIdx.x;
  if (tile > tiles) return;
  const int row = row_at(matrix, tile * tile_size);
  cuts[tile] = row;
  if (row < matrix.rows) y[row] = 0;
}

template <class Quad, class T>
__device__ Quad load_quad(const T* from, int i, int n) {
  if (i + 4 <= n) return *reinterpret_cast<const Quad*>(&from[i]);
  return {i < n ? from[i] : 0, i + 1 < n ? from[i + 1] : 0, i + 2 < n ? from[i + 2] : 0, 0};
}

// With a spare cell after every 32, rows of 16 or 32 entries do not all begin in the same banks.
__device__ int padded(int cell) { return cell + (cell >> 5); }

// Every lane of a warp calls this, and gets the sum of its own cells, from `first` up to `end`.
__device__ float sum_cells(const float* products, int first, int end) {
  const int lane = threadIdx.x % warp_size;
  const bool is_long = end - first > warp_size;
  float sum = 0;
  for (int i = first; !is_long && i < end; ++i) sum += products[padded(i)];

  // The whole warp helps each lane that has a long row. Each turn clears the lowest bit.
  for (unsigned waiting = __ballot_sync(all_lanes, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const int owners_end = __shfl_sync(all_lanes, end, owner);
    float part = 0;
    for (int i = __shfl_sync(all_lanes, first, owner) + lane; i < owners_end; i += warp_size) {
      part += products[padded(i)];
    }
    for (int mask = 1; mask < warp_size; mask *= 2) part += __shfl_xor_sync(all_lanes, part, mask);
    if (lane == owner) sum = part;
  }
  return sum;
}

__global__ void multiply_tiles(Matrix matrix, const int* cuts, const float* x, float* y) {
  __shared__ float products[cells + cells / 32];
  const int t = threadIdx.x;
  const int tile = blockIdx.x;
  const int first_row = cuts[tile];
  const int cut_row = cuts[tile + 1];  // The next tile begins in it.
  const int last_row = min(cut_row, matrix.rows - 1);
  // Every step that does not end a row is an entry.
  const int first = tile * tile_size - first_row;
  const int end = min((tile + 1) * tile_size - cut_row, matrix.entries);
  const int base = first & ~3;  // The entry in cell 0.

  const auto bounds_of = [&](int row) {
    return row <= last_row ? int2{matrix.starts[row], matrix.starts[row + 1]} : int2{};
  };
  int2 bounds = bounds_of(first_row + t);  // Asked for early, to arrive with the entries.

  // First, threads share out the entries, whatever rows those are in.
  int4 columns[quads];
  float4 values[quads];
  for (int k = 0; k < quads; ++k) {
    const int i = base + 4 * (k * block_size + t);
    columns[k] = load_quad<int4>(matrix.columns, i, i < end ? matrix.entries : 0);
    values[k] = load_quad<float4>(matrix.values, i, i < end ? matrix.entries : 0);
  }
  for (int k = 0; k < quads; ++k) {
    float* quad = &products[padded(4 * (k * block_size + t))];
    quad[0] = values[k].x * x[columns[k].x];
    quad[1] = values[k].y * x[columns[k].y];
    quad[2] = values[k].z * x[columns[k].z];
    quad[3] = values[k].w * x[columns[k].w];
  }
  __syncthreads();

  // Then they share out the rows. A warp stays together until its lane 0 is past the last.
  for (int row = first_row + t; row - t % warp_size <= last_row; row += block_size) {
    const float sum = sum_cells(products, max(bounds.x, first) - base, min(bounds.y, end) - base);
    bounds = bounds_of(row + block_size);
    if (row > last_row) continue;
    if (row == first_row || row == cut_row) {
      atomicAdd(&y[row], sum);
    } else {
      y[row] = sum;
    }
  }
}

// Sets y[r] to the sum of values[i] * x[columns[i]], over i from starts[r] up to starts[r + 1].
// The matrix is square. starts has rows + 1 elements, from 0 up to `entries`. A row may have no
// entries, or all of them, and its columns may come in any order, and more than once.
// rows is from 0 to 2^22, and entries from 0 to 2^26. Every number is finite. All pointers are
// device memory, aligned as cudaMalloc aligns. y and scratch ((rows + entries) / 8 + 4096 ints)
// arrive uninitialised.
void multiply_sparse(const int* starts, const int* columns, const float* values, std::size_t rows,
                     std::size_t entries, const float* x, float* y, int* scratch) {
  if (rows == 0) return;
  const Matrix matrix{starts, columns, values, static_cast<int>(rows), static_cast<int>(entries)};
  const int tiles = (matrix.rows + matrix.entries + tile_size - 1) / tile_size;
  find_cuts<<<tiles / block_size + 1, block_size>>>(matrix, tiles, scratch, y);
  multiply_tiles<<<tiles, block_size>>>(matrix, scratch, x, y);
}
