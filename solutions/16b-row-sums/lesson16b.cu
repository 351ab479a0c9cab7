// Challenge 16b, solved. Sums each row of a matrix of any shape.
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr std::size_t piece_length = 4096;  // Longer rows are cut up, to make work for more warps.

// A team of blockDim.x neighbouring lanes adds up one piece of one row. threadIdx.y numbers the
// teams of a block. The rows run along the grid's x, because its y ends at 65,535.
__global__ void sum_pieces(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const unsigned team_size = blockDim.x;
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  const std::size_t start = blockIdx.y * piece_length;

  // A team past the last row loads nothing, but stays: the shuffles name every lane of its warp.
  float sum = 0;
  if (row < rows) {
    const float* piece = in + row * columns + start;
    const unsigned length = start + piece_length < columns ? piece_length : columns - start;
    for (unsigned i = threadIdx.x; i < length; i += 2 * team_size) {
      const float second = i + team_size < length ? piece[i + team_size] : 0;
      sum += piece[i] + second;
    }
  }
  for (unsigned stride = team_size / 2; stride > 0; stride /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, stride, team_size);
  }

  if (row >= rows || threadIdx.x != 0) return;
  if (gridDim.y == 1) {
    out[row] = sum;
  } else {
    atomicAdd(&out[row], sum);
  }
}

// The smallest power of two that covers a row with two loads a lane, but no more than a warp.
unsigned team_size_for(std::size_t columns) {
  unsigned lanes = 1;
  while (lanes < warp_size && 2 * lanes < columns) lanes *= 2;
  return lanes;
}

// Sets out[r] to the sum of row r of `in`, a matrix of finite floats stored row after row.
// rows and columns are each from 1 to 50 million, as long as the matrix fits on the card, so it may
// have more than 2^32 elements.
// Both pointers are device memory, aligned as cudaMalloc aligns. out arrives uninitialised.
void row_sums(const float* in, float* out, std::size_t rows, std::size_t columns) {
  const unsigned team_size = team_size_for(columns);
  const unsigned teams = block_size / team_size;
  const std::size_t pieces = (columns + piece_length - 1) / piece_length;
  // A row of one piece is stored outright, and needs no clearing.
  if (pieces > 1) cudaMemsetAsync(out, 0, rows * sizeof(float));
  const dim3 grid((rows + teams - 1) / teams, pieces);
  sum_pieces<<<grid, dim3(team_size, teams)>>>(in, out, rows, columns);
}
