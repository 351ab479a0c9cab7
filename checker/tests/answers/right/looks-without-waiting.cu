// passes 27b
// An atomic load in a loop, which only looks at a vertex and waits for no other block.
#include <cstddef>
#include <cuda/atomic>

constexpr int block_size = 256;
constexpr int warp_size = 32;
constexpr int piece_size = 256;
constexpr unsigned all_lanes = 0xffffffff;

struct Piece {
  int first;
  int end;
};

// All 32 lanes call this. Each queues the edges from `first` up to `end`, which may be none.
__device__ void append(int first, int end, Piece* queue, int* count) {
  const int lane = static_cast<int>(threadIdx.x) % warp_size;
  const bool is_small = first < end && end - first <= piece_size;
  const unsigned small = __ballot_sync(all_lanes, is_small);
  int place = 0;
  if (lane == 0 && small != 0) place = atomicAdd(count, __popc(small));
  place = __shfl_sync(all_lanes, place, 0);
  if (is_small) queue[place + __popc(small & ((1U << lane) - 1))] = {first, end};

  const unsigned hubs = __ballot_sync(all_lanes, end - first > piece_size);
  for (int owner = 0; hubs != 0 && owner < warp_size; ++owner) {
    if ((hubs >> owner & 1) == 0) continue;
    const int hub_first = __shfl_sync(all_lanes, first, owner);
    const int hub_end = __shfl_sync(all_lanes, end, owner);
    const int pieces = (hub_end - hub_first + piece_size - 1) / piece_size;
    if (lane == 0) place = atomicAdd(count, pieces);
    place = __shfl_sync(all_lanes, place, 0);
    for (int k = lane; k < pieces; k += warp_size) {
      const int from = hub_first + k * piece_size;
      queue[place + k] = {from, from + piece_size < hub_end ? from + piece_size : hub_end};
    }
  }
}

__global__ void begin(const int* starts, int source, int* levels, Piece* queue, int* count) {
  int first = 0;
  int end = 0;
  if (threadIdx.x == 0) {
    levels[source] = 0;
    first = starts[source];
    end = starts[source + 1];
  }
  append(first, end, queue, count);
}

__global__ void expand(const int* starts, const int* neighbours, int done, int queued, int level,
                       int* levels, Piece* queue, int* count) {
  const int thread = static_cast<int>(blockIdx.x * block_size + threadIdx.x);
  const int index = done + thread / warp_size;
  if (index >= queued) return;
  const Piece piece = queue[index];
  for (int base = piece.first; base < piece.end; base += warp_size) {
    const int edge = base + thread % warp_size;
    int first = 0;
    int end = 0;
    if (edge < piece.end) {
      const int v = neighbours[edge];
      const cuda::atomic_ref<int, cuda::thread_scope_device> seen(levels[v]);
      if (seen.load(cuda::memory_order_relaxed) == -1 && atomicExch(&count[-1 - v], 1) == 0) {
        seen.store(level, cuda::memory_order_relaxed);
        first = starts[v];
        end = starts[v + 1];
      }
    }
    append(first, end, queue, count);
  }
}

void find_levels(const int* starts, const int* neighbours, std::size_t vertices,
                 std::size_t /*edges*/, int source, int* levels, int* scratch) {
  int* count = scratch + (vertices + 1) / 2 * 2;
  cudaMemsetAsync(scratch, 0, (vertices + 1) * sizeof(int));
  auto* queue = reinterpret_cast<Piece*>(count + 2);
  cudaMemsetAsync(levels, 0xff, vertices * sizeof(int));
  cudaMemsetAsync(count, 0, sizeof(int));
  begin<<<1, warp_size>>>(starts, source, levels, queue, count);
  int done = 0;
  for (int level = 1;; ++level) {
    int queued = 0;
    cudaMemcpy(&queued, count, sizeof(int), cudaMemcpyDeviceToHost);
    if (queued == done) return;
    const int blocks = ((queued - done) * warp_size + block_size - 1) / block_size;
    expand<<<blocks, block_size>>>(starts, neighbours, done, queued, level, levels, queue, count);
    done = queued;
  }
}
