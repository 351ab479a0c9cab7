// Lesson 27. Sparse rows. Read README.md first, then run: ./lab check 27
#include <cstddef>

constexpr int block_size = 256;

struct Matrix {
  const int* starts;
  const int* columns;
  const float* values;
  int rows;
  int entries;
};

// TODO: A thread for each row. How long does the card wait, if one row has a million entries?
__global__ void multiply_rows(Matrix matrix, const float* x, float* y) {
  const int row = blockIdx.x * block_size + threadIdx.x;
  if (row >= matrix.rows) return;
  const int end = matrix.starts[row + 1];
  int i = matrix.starts[row];
  float sum = matrix.values[i] * x[matrix.columns[i]];  // TODO: Has every row a first entry?
  for (++i; i < end; ++i) sum += matrix.values[i] * x[matrix.columns[i]];
  y[row] = sum;
}

// Sets y[r] to the sum of values[i] * x[columns[i]], over i from starts[r] up to starts[r + 1].
// The matrix is square. starts has rows + 1 elements, from 0 up to `entries`. A row may have no
// entries, or all of them, and its columns may come in any order, and more than once.
// rows is from 0 to 2^22, and entries from 0 to 2^26. Every number is finite. All pointers are
// device memory, aligned as cudaMalloc aligns. y and scratch ((rows + entries) / 8 + 4096 ints)
// arrive uninitialised.
void multiply_sparse(const int* starts, const int* columns, const float* values, std::size_t rows,
                     std::size_t entries, const float* x, float* y, int* scratch) {
  const Matrix matrix{starts, columns, values, static_cast<int>(rows), static_cast<int>(entries)};
  const int blocks = (matrix.rows + block_size - 1) / block_size;
  multiply_rows<<<blocks, block_size>>>(matrix, x, y);
}
