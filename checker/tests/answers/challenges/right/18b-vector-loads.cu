// Experienced: float4 loads, dynamic shared memory, and a grid sized by the occupancy calculator.
#include <cooperative_groups.h>
#include <algorithm>
#include <cstddef>

namespace cg = cooperative_groups;

constexpr int threads = 512;

__global__ void __launch_bounds__(threads)
    count(const float* __restrict__ in, std::size_t n, float low, float scale,
          unsigned* __restrict__ bins, unsigned bin_count) {
  extern __shared__ unsigned cells[];
  const cg::grid_group grid = cg::this_grid();
  const cg::thread_block block = cg::this_thread_block();
  for (unsigned b = block.thread_rank(); b < bin_count; b += threads) cells[b] = 0;
  block.sync();
  const auto add = [&](float x) {
    // This conversion saturates, and a negative bin becomes a huge unsigned one.
    const auto bin = static_cast<unsigned>(__float2int_rd((x - low) * scale));
    if (bin < bin_count) atomicAdd_block(cells + bin, 1u);
  };
  for (std::size_t i = grid.thread_rank(); i < n / 4; i += grid.size()) {
    const float4 v = __ldcs(reinterpret_cast<const float4*>(in) + i);
    add(v.x);
    add(v.y);
    add(v.z);
    add(v.w);
  }
  if (grid.thread_rank() < n % 4) add(in[n - 1 - grid.thread_rank()]);
  block.sync();
  for (unsigned b = block.thread_rank(); b < bin_count; b += threads)
    if (cells[b] != 0) atomicAdd(bins + b, cells[b]);
}

void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count) {
  const std::size_t bytes = bin_count * sizeof(unsigned);
  cudaMemsetAsync(bins, 0, bytes);
  if (n == 0) return;
  int device = 0, processors = 0, each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, count, threads, bytes);
  const auto blocks = std::min(processors * each, static_cast<int>((n + 8191) / 8192));
  count<<<blocks, threads, bytes>>>(in, n, low, scale, bins, bin_count);
}
