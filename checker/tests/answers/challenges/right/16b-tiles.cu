// Experienced: one template over tile width and load type, with cooperative groups and float4.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstddef>

namespace cg = cooperative_groups;

constexpr std::size_t kPiece = 1024;  // The most loads of one tile.

__device__ float total(float x) { return x; }
__device__ float total(float4 v) { return (v.x + v.y) + (v.z + v.w); }

template <unsigned Width, class T>
__global__ void sum_pieces(const T* __restrict__ in, float* out, std::size_t rows,
                           std::size_t length) {
  const auto tile = cg::tiled_partition<Width>(cg::this_thread_block());
  const std::size_t row = std::size_t{blockIdx.x} * tile.meta_group_size() + tile.meta_group_rank();
  if (row >= rows) return;
  const std::size_t begin = blockIdx.y * kPiece,
                    end = begin + kPiece < length ? begin + kPiece : length;
  float sum = 0;
  for (std::size_t c = begin + tile.thread_rank(); c < end; c += Width)
    sum += total(in[row * length + c]);
  sum = cg::reduce(tile, sum, cg::plus<float>());
  if (tile.thread_rank() != 0) return;
  if (gridDim.y == 1)
    out[row] = sum;
  else
    atomicAdd(out + row, sum);
}

template <class T>
void launch(const T* in, float* out, std::size_t rows, std::size_t length) {
  const unsigned pieces = (length + kPiece - 1) / kPiece;
  if (pieces > 1) cudaMemsetAsync(out, 0, rows * sizeof(float));
  if (length <= 16)
    sum_pieces<4><<<(rows + 63) / 64, 256>>>(in, out, rows, length);
  else
    sum_pieces<32><<<dim3((rows + 3) / 4, pieces), 128>>>(in, out, rows, length);
}

void row_sums(const float* in, float* out, std::size_t rows, std::size_t columns) {
  if (columns % 4 == 0)
    launch(reinterpret_cast<const float4*>(in), out, rows, columns / 4);
  else
    launch(in, out, rows, columns);
}
