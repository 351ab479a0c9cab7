// Lesson 25, solved. Compaction.
#include <cstddef>
#include <cuda/atomic>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned warps = block_size / warp_size;
constexpr unsigned rounds = 32;  // In each, a warp votes on 32 neighbouring elements.
constexpr unsigned per_warp = rounds * warp_size;
constexpr unsigned per_tile = warps * per_warp;

// What a tile tells later ones, as in lesson 19. A status of 0 says nothing yet.
using Status = unsigned long long;
using StatusRef = cuda::atomic_ref<Status, cuda::thread_scope_device>;
constexpr Status own_sum = 1ULL << 32;    // The low half is the count of this tile alone,
constexpr Status whole_sum = 2ULL << 32;  // or of this tile and all before it.
constexpr unsigned apart = 16;            // So that each status has a cache line to itself.

// Each lane gets the sum of its own value and those of the lanes before it.
__device__ unsigned scan_warp(unsigned value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, value, distance);
    if (threadIdx.x % warp_size >= distance) value += earlier;
  }
  return value;
}

__device__ unsigned last_lane(unsigned value) { return __shfl_sync(all_lanes, value, 31); }

// A mask of the lanes before this one.
__device__ unsigned earlier_lanes() { return (1U << threadIdx.x % warp_size) - 1; }

__device__ void publish(Status& place, Status status) {
  if (threadIdx.x == 0) StatusRef(place).store(status, cuda::memory_order_relaxed);
}

__device__ Status wait_for(Status& place) {
  for (unsigned tries = 0; tries < 1U << 26; ++tries) {
    if (const Status status = StatusRef(place).load(cuda::memory_order_relaxed)) return status;
  }
  __trap();  // An error is better than a card that hangs.
  return 0;
}

// All of warp 0 calls this with its tile's count, and gets the sum of the earlier tiles' counts.
// statuses has `apart` elements for each tile, and must begin as zeros.
__device__ unsigned look_back(Status* statuses, unsigned tile, unsigned tile_count) {
  publish(statuses[apart * tile], own_sum | tile_count);
  unsigned before = 0;
  for (unsigned back = threadIdx.x + 1, ends = 0; ends == 0; back += warp_size) {
    const Status status = back > tile ? whole_sum : wait_for(statuses[apart * (tile - back)]);
    ends = __ballot_sync(all_lanes, status >= whole_sum);
    const bool is_covered = (ends & earlier_lanes()) != 0;
    before += last_lane(scan_warp(is_covered ? 0 : static_cast<unsigned>(status)));
  }
  publish(statuses[apart * tile], whole_sum | (before + tile_count));
  return before;
}

__global__ void keep_in_tiles(const int* in, unsigned n, int limit, int* out, unsigned* count,
                              Status* next_tile, Status* statuses) {
  __shared__ unsigned tile;
  __shared__ unsigned warp_counts[warps];
  __shared__ int kept[warps][per_warp];
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  // Tiles go to blocks in the order that they start, so none waits for a block that has not.
  if (threadIdx.x == 0) tile = static_cast<unsigned>(atomicAdd(next_tile, 1));
  __syncthreads();

  // All the loads go before the first vote. Past the end stands `limit`, which is never kept.
  const std::size_t first = tile * per_tile + warp * per_warp + lane;
  const int left = static_cast<int>(n - first);
  int values[rounds];
  for (unsigned r = 0; r < rounds; ++r) {
    const int step = static_cast<int>(r * warp_size);
    values[r] = step < left ? __ldcs(&in[first + step]) : limit;
  }

  // Each warp packs what it keeps into its own row.
  unsigned own_count = 0;
  for (const int value : values) {
    const unsigned votes = __ballot_sync(all_lanes, value > limit);
    if (value > limit) kept[warp][own_count + __popc(votes & earlier_lanes())] = value;
    own_count += __popc(votes);
  }
  if (lane == 0) warp_counts[warp] = own_count;
  __syncthreads();

  // Warp 0 replaces each warp's count with the count of everything before that warp.
  if (warp == 0) {
    const unsigned own = lane < warps ? warp_counts[lane] : 0;
    const unsigned through = scan_warp(own);
    const unsigned tile_count = last_lane(through);
    const unsigned before_tile = look_back(statuses, tile, tile_count);
    if (lane < warps) warp_counts[lane] = before_tile + through - own;
    if (lane == 0 && tile == gridDim.x - 1) *count = before_tile + tile_count;
  }
  __syncthreads();

  int* const place = out + warp_counts[warp];
  for (unsigned i = lane; i < own_count; i += warp_size) __stcs(&place[i], kept[warp][i]);
}

// Copies the elements of in[0..n) that are greater than limit to the start of out, in their order,
// and sets *count to their number. out has room for n, and the rest of it may hold anything.
// All pointers are device memory, aligned as cudaMalloc aligns, and n is from 0 to 2^30.
// *count and scratch (n / 32 + 1024 elements) arrive uninitialised.
void keep_above(const int* in, std::size_t n, int limit, int* out, unsigned* count,
                unsigned long long* scratch) {
  const std::size_t tiles = n == 0 ? 1 : (n + per_tile - 1) / per_tile;  // One must write *count.
  cudaMemsetAsync(scratch, 0, (1 + tiles) * apart * sizeof(Status));
  keep_in_tiles<<<tiles, block_size>>>(in, n, limit, out, count, scratch, scratch + apart);
}
