// Lesson 25. Compaction. Read README.md first, then run: ./lab check 25
#include <cstddef>
#include <cuda/atomic>

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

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

// Each warp claims room in out with one atomic addition.
// TODO: Keep the order. The functions above are right, and ready to use.
__global__ void append(const int* in, std::size_t n, int limit, int* out, unsigned* count) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i >= n || in[i] <= limit) return;
  const unsigned keepers = __activemask();
  const unsigned rank = __popc(keepers & earlier_lanes());
  unsigned first = 0;
  if (rank == 0) first = atomicAdd(count, __popc(keepers));
  first = __shfl_sync(__activemask(), first, __ffs(static_cast<int>(keepers)) - 1);
  out[first + rank] = in[i];
}

// Copies the elements of in[0..n) that are greater than limit to the start of out, in their order,
// and sets *count to their number. out has room for n, and the rest of it may hold anything.
// All pointers are device memory, aligned as cudaMalloc aligns, and n is from 0 to 2^30.
// *count and scratch (n / 32 + 1024 elements) arrive uninitialised.
void keep_above(const int* in, std::size_t n, int limit, int* out, unsigned* count,
                unsigned long long* scratch) {
  cudaMemsetAsync(count, 0, sizeof *count);
  if (n > 0) append<<<(n + block_size - 1) / block_size, block_size>>>(in, n, limit, out, count);
}
