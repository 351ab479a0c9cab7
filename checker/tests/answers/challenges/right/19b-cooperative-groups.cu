// Experienced: int4 loads kept in registers, with the scans and reductions of cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <climits>
#include <cstddef>
#include <cuda/atomic>

namespace cg = cooperative_groups;

constexpr unsigned warps = 16, rounds = 4, per_warp = rounds * 128, per_tile = warps * per_warp;
constexpr unsigned long long own = 1ull << 32, whole = 2ull << 32;
using Status = cuda::atomic_ref<unsigned long long, cuda::thread_scope_device>;

__device__ int4 load(const int* in, std::size_t i, std::size_t n) {
  if (i + 4 <= n) return *reinterpret_cast<const int4*>(in + i);
  const auto at = [&](std::size_t j) { return j < n ? in[j] : INT_MIN; };
  return make_int4(at(i), at(i + 1), at(i + 2), INT_MIN);
}

__device__ void store(int* out, std::size_t i, std::size_t n, int4 v) {
  if (i + 4 <= n) {
    *reinterpret_cast<int4*>(out + i) = v;
    return;
  }
  if (i < n) out[i] = v.x;
  if (i + 1 < n) out[i + 1] = v.y;
  if (i + 2 < n) out[i + 2] = v.z;
}

__global__ void __launch_bounds__(warps * 32)
    scan(const int* __restrict__ in, std::size_t n, int* __restrict__ out,
         unsigned long long* scratch) {
  __shared__ int ticket, totals[warps], carries[warps];
  const auto block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const int lane = warp.thread_rank(), w = warp.meta_group_rank();
  if (block.thread_rank() == 0) ticket = static_cast<int>(atomicAdd(scratch, 1ull));
  block.sync();
  const int tile = ticket;
  const std::size_t first = static_cast<std::size_t>(tile) * per_tile + w * per_warp + lane * 4;
  int4 v[rounds];
#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) v[r] = load(in, first + r * 128, n);
  int carry = INT_MIN;
#pragma unroll
  for (int4& quad : v) {
    quad.x = max(quad.x, carry);
    const int mine = max(max(quad.x, quad.y), max(quad.z, quad.w));
    const int upto = cg::inclusive_scan(warp, mine, cg::greater<int>());
    const int left = warp.shfl_up(upto, 1);
    if (lane > 0) quad.x = max(quad.x, left);
    carry = warp.shfl(upto, 31);
  }
  if (lane == 0) totals[w] = carry;
  block.sync();
  if (w == 0) {
    const int total = lane < int{warps} ? totals[lane] : INT_MIN;
    const int upto = cg::inclusive_scan(warp, total, cg::greater<int>());
    Status status(scratch[1 + tile]);
    if (lane == 31) status.store(own | static_cast<unsigned>(upto), cuda::memory_order_relaxed);
    int before = INT_MIN;
    for (int other = tile - 1 - lane;; other -= 32) {
      unsigned long long bits = whole | 0x80000000u;
      do {
        if (other >= 0) bits = Status(scratch[1 + other]).load(cuda::memory_order_relaxed);
      } while (warp.any(bits == 0));
      before = max(before, cg::reduce(warp, static_cast<int>(bits), cg::greater<int>()));
      if (warp.ballot(bits >= whole) != 0) break;
    }
    const int all = max(before, upto), left = warp.shfl_up(all, 1);
    if (lane == 31) status.store(whole | static_cast<unsigned>(all), cuda::memory_order_relaxed);
    if (lane < int{warps}) carries[lane] = lane == 0 ? before : left;
  }
  block.sync();
#pragma unroll
  for (unsigned r = 0; r < rounds; ++r) {
    const int x = max(carries[w], v[r].x), y = max(x, v[r].y), z = max(y, v[r].z);
    store(out, first + r * 128, n, make_int4(x, y, z, max(z, v[r].w)));
  }
}

void running_maximum(const int* in, std::size_t n, int* out, unsigned long long* scratch) {
  if (n == 0) return;
  const auto tiles = static_cast<unsigned>((n + per_tile - 1) / per_tile);
  cudaMemsetAsync(scratch, 0, (tiles + 1) * sizeof *scratch);
  scan<<<tiles, warps * 32>>>(in, n, out, scratch);
}
