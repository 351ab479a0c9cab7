// passes 24b
// A thread marches with four rows in registers, and gets its left and right neighbours by shuffles.
#include <cstddef>

constexpr unsigned all_lanes = 0xffffffff;
constexpr int width = 32;
constexpr int warps = 4;
constexpr int each = 4;
constexpr int height = warps * each;
constexpr int run = 32;

struct Box {
  const float* cells;
  int planes;
  int rows;
  int columns;

  __device__ int place(int z, int y, int x) const { return (z * rows + y) * columns + x; }
  __device__ float at(int z, int y, int x) const {
    return cells[place(min(max(z, 0), planes - 1), min(max(y, 0), rows - 1),
                       min(max(x, 0), columns - 1))];
  }
};

__global__ void march(Box in, float* out, float centre, float around) {
  const int lane = static_cast<int>(threadIdx.x);
  const int x = static_cast<int>(blockIdx.x) * width + lane;
  const int top = static_cast<int>(blockIdx.y * height + threadIdx.y * each);
  const int first = static_cast<int>(blockIdx.z) * run;
  if (top >= in.rows) return;  // The whole warp leaves together.

  float before[each];
  float here[each];
#pragma unroll
  for (int k = 0; k < each; ++k) {
    before[k] = in.at(first - 1, top + k, x);
    here[k] = in.at(first, top + k, x);
  }
  for (int z = first; z < min(first + run, in.planes); ++z) {
    float after[each];
#pragma unroll
    for (int k = 0; k < each; ++k) after[k] = in.at(z + 1, top + k, x);
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const int y = top + k;
      const float above = k == 0 ? in.at(z, y - 1, x) : here[k - 1];
      const float below = k == each - 1 ? in.at(z, y + 1, x) : here[k + 1];
      float left = __shfl_up_sync(all_lanes, here[k], 1);
      float right = __shfl_down_sync(all_lanes, here[k], 1);
      if (lane == 0) left = in.at(z, y, x - 1);
      if (lane == width - 1) right = in.at(z, y, x + 1);
      const float sum = before[k] + after[k] + above + below + left + right;
      if (y < in.rows && x < in.columns) out[in.place(z, y, x)] = centre * here[k] + around * sum;
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      before[k] = here[k];
      here[k] = after[k];
    }
  }
}

void diffuse(const float* in, float* out, std::size_t planes, std::size_t rows, std::size_t columns,
             float centre, float around) {
  if (planes == 0 || rows == 0 || columns == 0) return;
  const Box box{in, static_cast<int>(planes), static_cast<int>(rows), static_cast<int>(columns)};
  // A million rows make 62,500 blocks, which a grid can count.
  const dim3 grid((box.columns + width - 1) / width, (box.rows + height - 1) / height,
                  (box.planes + run - 1) / run);
  march<<<grid, dim3(width, warps)>>>(box, out, centre, around);
}
