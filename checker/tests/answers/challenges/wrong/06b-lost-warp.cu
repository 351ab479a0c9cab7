// fails 06b: a wrong maximum
// Wrong: the second stage covers only 16 warps, so blocks of 1,024 lose their upper half.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>
#include <cfloat>
#include <cstddef>

namespace cg = cooperative_groups;

__global__ void block_max(const float* __restrict__ in, std::size_t n, float* __restrict__ out) {
  extern __shared__ float cells[];
  const auto block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const auto grid = cg::this_grid();
  float best = -FLT_MAX;
  for (std::size_t i = grid.thread_rank(); i < n; i += grid.size()) best = fmaxf(best, in[i]);
  best = cg::reduce(warp, best, cg::greater<float>());
  if (warp.thread_rank() == 0) cells[warp.meta_group_rank()] = best;
  block.sync();
  if (warp.meta_group_rank() != 0) return;
  best = warp.thread_rank() < warp.meta_group_size() ? cells[warp.thread_rank()] : -FLT_MAX;
  for (int stride = 8; stride > 0; stride /= 2) best = fmaxf(best, warp.shfl_down(best, stride));
  if (warp.thread_rank() == 0) out[blockIdx.x] = best;
}

void maximum(const float* in, std::size_t n, unsigned threads, float* out, float* scratch) {
  const unsigned blocks = std::min<std::size_t>((n + threads - 1) / threads, 2048);
  const std::size_t bytes = threads / 32 * sizeof(float);
  block_max<<<blocks, threads, bytes>>>(in, n, scratch);
  block_max<<<1, threads, bytes>>>(scratch, blocks, out);
}
