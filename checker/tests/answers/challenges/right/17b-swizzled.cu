// Experienced: 64 x 64 XOR-swizzled tiles laid over the output, a flat grid and cooperative groups.
#include <cooperative_groups.h>
#include <cstddef>

namespace cg = cooperative_groups;

constexpr unsigned side = 64, threads = 512, step = threads / side;

__global__ void __launch_bounds__(threads)
    turn(const unsigned* __restrict__ in, unsigned* __restrict__ out, std::size_t height,
         std::size_t width, unsigned across) {
  __shared__ unsigned tile[side][side];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned x = block.thread_rank() % side, first = block.thread_rank() / side;
  const std::size_t top = std::size_t{blockIdx.x / across} * side;
  const std::size_t left = std::size_t{blockIdx.x % across} * side;
#pragma unroll
  for (unsigned i = 0; i < side; i += step) {
    const unsigned y = first + i;
    if (left + y < height && top + x < width)
      tile[y][x ^ y] = __ldg(in + (height - 1 - left - y) * width + top + x);
  }
  block.sync();
#pragma unroll
  for (unsigned i = 0; i < side; i += step) {
    const unsigned y = first + i;
    if (top + y < width && left + x < height) out[(top + y) * height + left + x] = tile[x][x ^ y];
  }
}

void turn_clockwise(const unsigned* in, unsigned* out, std::size_t height, std::size_t width) {
  const auto across = static_cast<unsigned>((height + side - 1) / side);
  const auto down = static_cast<unsigned>((width + side - 1) / side);
  turn<<<across * down, threads>>>(in, out, height, width, across);
}
