// Challenge 24b, solved. A stencil in three dimensions.
#include <cstddef>

constexpr int warp_size = 32;
constexpr int width = 128;  // A block works out a brick of so many columns, one for each thread,
constexpr int height = 4;   // so many rows,
constexpr int depth = 4;    // and so many planes.

struct Box {
  int planes;
  int rows;
  int columns;

  // Beyond a wall, this is the index of the nearest cell within it.
  __device__ int index(int z, int y, int x) const {
    const auto clamp = [](int i, int size) { return min(max(i, 0), size - 1); };
    return (clamp(z, planes) * rows + clamp(y, rows)) * columns + clamp(x, columns);
  }
};

__global__ void __launch_bounds__(width)
    diffuse_bricks(const float* in, float* out, Box box, float centre, float around,
                   unsigned across, unsigned down) {
  const int x = static_cast<int>(blockIdx.x % across * width + threadIdx.x);
  const int top = static_cast<int>(blockIdx.x / across % down) * height;
  const int front = static_cast<int>(blockIdx.x / across / down) * depth;
  const int lane = x % warp_size;
  if (x - lane >= box.columns) return;  // The whole warp is beyond the wall.

  // A thread's own cells, with a halo of one all round. The compiler drops the unused corners.
  float cells[depth + 2][height + 2];
  for (int z = 0; z < depth + 2; ++z) {
    for (int y = 0; y < height + 2; ++y) cells[z][y] = in[box.index(front + z - 1, top + y - 1, x)];
  }
  // The columns on either side are in the neighbouring lanes, but for the two at a warp's ends.
  float outside[depth][height] = {};
  if (lane == 0 || lane == warp_size - 1) {
    const int column = lane == 0 ? x - 1 : x + 1;
    for (int z = 0; z < depth; ++z) {
      for (int y = 0; y < height; ++y) outside[z][y] = in[box.index(front + z, top + y, column)];
    }
  }

  // A lane beyond the wall stays for the shuffles: it holds what the last column needs.
#pragma unroll
  for (int z = 0; z < depth; ++z) {
#pragma unroll
    for (int y = 0; y < height; ++y) {
      const float own = cells[z + 1][y + 1];
      const float left = __shfl_up_sync(0xffffffff, own, 1);
      const float right = __shfl_down_sync(0xffffffff, own, 1);
      const float sum = cells[z][y + 1] + cells[z + 2][y + 1] + cells[z + 1][y] +
                        cells[z + 1][y + 2] + (lane == 0 ? outside[z][y] : left) +
                        (lane == warp_size - 1 ? outside[z][y] : right);
      if (front + z < box.planes && top + y < box.rows && x < box.columns) {
        out[box.index(front + z, top + y, x)] = centre * own + around * sum;
      }
    }
  }
}

// One step of heat flow in a box of planes x rows x columns floats, stored plane after plane and
// row after row. Each cell of `out` is `centre` times that cell of `in`, plus `around` times the
// sum of its six neighbours there. Where a wall of the box leaves no neighbour, the cell itself
// stands in. Both are device memory, aligned as cudaMalloc aligns, and `out` arrives uninitialised.
// Each side is from 0 to a million, with at most 2 billion cells in all. No number exceeds 10^30 in
// size.
void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around) {
  const auto across = static_cast<unsigned>((columns + width - 1) / width);
  const auto down = static_cast<unsigned>((rows + height - 1) / height);
  // The grid has one dimension, since the others could count only 65,535 bricks.
  const std::size_t bricks = (planes + depth - 1) / depth * down * across;
  if (bricks == 0) return;
  const Box box{static_cast<int>(planes), static_cast<int>(rows), static_cast<int>(columns)};
  diffuse_bricks<<<bricks, width>>>(in, out, box, centre, around, across, down);
}
