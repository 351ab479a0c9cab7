// Lesson 19, solved. Scan.
#include <cstddef>
#include <cuda/atomic>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned rounds = 8;                 // In each, a warp takes 32 quads of four elements.
constexpr unsigned per_round = 4 * warp_size;  // Elements.
constexpr unsigned per_tile = block_size * rounds * 4;

// What a tile tells later ones. A flag and a sum share 64 bits, so they always arrive together.
using Status = unsigned long long;
using StatusRef = cuda::atomic_ref<Status, cuda::thread_scope_device>;
constexpr Status own_sum = 1ULL << 32;    // The low half is the sum of this tile alone,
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

__device__ void publish(Status& place, Status status) {
  if (threadIdx.x == 0) StatusRef(place).store(status, cuda::memory_order_relaxed);
}

// Warp 0 calls this, and gets the sum of all earlier tiles. Each lane looks at one of them.
__device__ unsigned look_back(Status* statuses, unsigned tile, unsigned tile_sum) {
  publish(statuses[apart * tile], own_sum | tile_sum);
  unsigned before = 0;
  for (unsigned back = threadIdx.x + 1, ends = 0; ends == 0; back += warp_size) {
    Status status = back > tile ? whole_sum : 0;  // Before tile 0, the sum is 0.
    while (status == 0) {
      status = StatusRef(statuses[apart * (tile - back)]).load(cuda::memory_order_relaxed);
    }
    // A whole sum covers all that lies further back.
    ends = __ballot_sync(all_lanes, status >= whole_sum);
    const bool is_covered = (ends & ((1U << threadIdx.x) - 1)) != 0;
    before += last_lane(scan_warp(is_covered ? 0 : static_cast<unsigned>(status)));
  }
  publish(statuses[apart * tile], whole_sum | (before + tile_sum));
  return before;
}

__device__ uint4 load_quad(const unsigned* in, std::size_t i, std::size_t n) {
  if (i + 4 <= n) return __ldcs(reinterpret_cast<const uint4*>(&in[i]));
  return {i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0};
}

__device__ void store_quad(unsigned* out, std::size_t i, std::size_t n, uint4 quad) {
  if (i + 4 <= n) return __stcs(reinterpret_cast<uint4*>(&out[i]), quad);
  if (i < n) out[i] = quad.x;
  if (i + 1 < n) out[i + 1] = quad.y;
  if (i + 2 < n) out[i + 2] = quad.z;
}

__global__ void scan_tiles(const unsigned* in, std::size_t n, unsigned* out, Status* next_tile,
                           Status* statuses) {
  __shared__ unsigned tile;
  __shared__ unsigned warp_sums[block_size / warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  // Tiles go to blocks in the order that they start, so none waits for a block that has not.
  if (threadIdx.x == 0) tile = static_cast<unsigned>(atomicAdd(next_tile, 1));
  __syncthreads();

  // Each warp scans a stretch of its own, in registers.
  const std::size_t first = std::size_t{tile} * per_tile + warp * rounds * per_round + 4 * lane;
  uint4 quads[rounds];
  for (unsigned r = 0; r < rounds; ++r) quads[r] = load_quad(in, first + r * per_round, n);
  unsigned so_far = 0;
  for (uint4& q : quads) {
    const unsigned through = so_far + scan_warp(q.x + q.y + q.z + q.w);
    q = {through - q.w - q.z - q.y, through - q.w - q.z, through - q.w, through};
    so_far = last_lane(through);
  }
  if (lane == 0) warp_sums[warp] = so_far;
  __syncthreads();

  // Warp 0 replaces each warp's sum with the sum of everything before that warp.
  if (warp == 0) {
    const bool has_warp = lane < block_size / warp_size;
    const unsigned own = has_warp ? warp_sums[lane] : 0;
    const unsigned through = scan_warp(own);
    const unsigned before_tile = look_back(statuses, tile, last_lane(through));
    if (has_warp) warp_sums[lane] = before_tile + through - own;
  }
  __syncthreads();

  const unsigned before = warp_sums[warp];
  for (unsigned r = 0; r < rounds; ++r) {
    const uint4 q = quads[r];
    store_quad(out, first + r * per_round, n,
               {q.x + before, q.y + before, q.z + before, q.w + before});
  }
}

// Sets out[i] to in[0] + ... + in[i]. All pointers are device memory, aligned as cudaMalloc aligns,
// and n is from 0 to 2^30. scratch (n / 64 + 1024 elements) arrives uninitialised.
void scan(const unsigned* in, std::size_t n, unsigned* out, unsigned long long* scratch) {
  if (n == 0) return;
  const std::size_t tiles = (n + per_tile - 1) / per_tile;
  cudaMemsetAsync(scratch, 0, (1 + tiles) * apart * sizeof(Status));
  scan_tiles<<<tiles, block_size>>>(in, n, out, scratch, scratch + apart);
}
