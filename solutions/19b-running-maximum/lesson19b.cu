// Challenge 19b, solved. Running maximum.
#include <climits>
#include <cstddef>
#include <cuda/atomic>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned warps = block_size / warp_size;
constexpr unsigned all_lanes = 0xffffffff;
// A thread takes a run of neighbours. Its length is odd, so that 32 runs begin in 32 banks.
constexpr unsigned run_length = 15;
constexpr unsigned tile_size = block_size * run_length;

// What a tile tells later ones. Its 8 bytes are loaded and stored as one, and zeros mean `nothing`.
enum class Covers : unsigned { nothing, own_tile, all_so_far };
struct alignas(8) Status {
  Covers covers;
  int maximum;
};
using StatusRef = cuda::atomic_ref<Status, cuda::thread_scope_device>;

// Each lane gets the maximum of its own value and those of the lanes before it. A lane with no
// neighbour gets its own value back, which does a maximum no harm.
__device__ int scan_warp(int value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    value = max(value, __shfl_up_sync(all_lanes, value, distance));
  }
  return value;
}

// Warp 0 calls this, and gets the maximum of all earlier tiles. Each lane looks at one at a time.
__device__ int look_back(Status* statuses, unsigned tile) {
  int maximum = INT_MIN;
  for (unsigned back = threadIdx.x + 1;; back += warp_size) {
    Status status{back > tile ? Covers::all_so_far : Covers::nothing, INT_MIN};
    while (status.covers == Covers::nothing) {
      status = StatusRef(statuses[tile - back]).load(cuda::memory_order_relaxed);
    }
    // A tile may be counted twice, so it does not matter which lane has reached the end.
    maximum = max(maximum, status.maximum);
    if (__any_sync(all_lanes, status.covers == Covers::all_so_far)) break;
  }
  return __shfl_sync(all_lanes, scan_warp(maximum), warp_size - 1);
}

__device__ void post(Status& place, Status status) {
  if (threadIdx.x == 0) StatusRef(place).store(status, cuda::memory_order_relaxed);
}

// The whole block calls this with the maxima of its runs. Each thread gets the maximum of all that
// lies before its run, in this tile or any other.
__device__ int maximum_before(int of_run, Status* statuses, unsigned tile) {
  __shared__ int of_warps[warps];
  __shared__ int of_earlier_tiles;
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = threadIdx.x / warp_size;
  const int through_lane = scan_warp(of_run);
  const int before_lane = __shfl_up_sync(all_lanes, through_lane, 1);
  if (lane == warp_size - 1) of_warps[warp] = through_lane;
  __syncthreads();

  if (warp == 0) {
    int of_tile = INT_MIN;
    for (const int of_warp : of_warps) of_tile = max(of_tile, of_warp);
    // Post before looking back, so that later tiles need not wait for this one's wait.
    post(statuses[tile], {Covers::own_tile, of_tile});
    const int earlier = look_back(statuses, tile);
    post(statuses[tile], {Covers::all_so_far, max(earlier, of_tile)});
    if (lane == 0) of_earlier_tiles = earlier;
  }
  __syncthreads();

  int before = of_earlier_tiles;
  for (unsigned w = 0; w < warp; ++w) before = max(before, of_warps[w]);
  return lane == 0 ? before : max(before, before_lane);
}

__global__ void scan_tiles(const int* in, std::size_t n, int* out, unsigned long long* tiles_taken,
                           Status* statuses) {
  __shared__ unsigned tile;
  __shared__ int cells[tile_size];
  // Tiles go to blocks in the order that they start, so none waits for a block that has not.
  if (threadIdx.x == 0) tile = static_cast<unsigned>(atomicAdd(tiles_taken, 1));
  __syncthreads();

  // The tile passes through shared memory, so that its loads and stores are coalesced.
  const std::size_t first = std::size_t{tile} * tile_size;
  for (unsigned k = 0; k < run_length; ++k) {
    const unsigned cell = k * block_size + threadIdx.x;
    cells[cell] = first + cell < n ? in[first + cell] : INT_MIN;
  }
  __syncthreads();

  int* run = &cells[threadIdx.x * run_length];
  int of_run = INT_MIN;
  for (unsigned k = 0; k < run_length; ++k) of_run = max(of_run, run[k]);
  int so_far = maximum_before(of_run, statuses, tile);
  for (unsigned k = 0; k < run_length; ++k) {
    so_far = max(so_far, run[k]);
    run[k] = so_far;
  }
  __syncthreads();

  for (unsigned k = 0; k < run_length; ++k) {
    const unsigned cell = k * block_size + threadIdx.x;
    if (first + cell < n) out[first + cell] = cells[cell];
  }
}

// Sets out[i] to the largest of in[0], ..., in[i], which may be any ints. n is from 0 to 2^30.
// All pointers are device memory, aligned as cudaMalloc aligns. `out` and scratch
// (n / 64 + 1024 elements) arrive uninitialised.
void running_maximum(const int* in, std::size_t n, int* out, unsigned long long* scratch) {
  if (n == 0) return;
  // scratch holds the count of tiles taken, and then a status for each tile.
  const std::size_t tiles = (n + tile_size - 1) / tile_size;
  cudaMemsetAsync(scratch, 0, (1 + tiles) * sizeof *scratch);
  scan_tiles<<<tiles, block_size>>>(in, n, out, scratch, reinterpret_cast<Status*>(scratch + 1));
}
