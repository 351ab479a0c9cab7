// passes 27b
// A thread for each edge, which searches running totals. One 64-bit atomic gives place and total.
#include <cstddef>
#include <cuda/atomic>

constexpr int block_size = 256;
constexpr int most_levels = 502;

// A frontier's vertices in the high half, and their edges in the low half.
using Counts = unsigned long long;

struct Item {
  int edges_before;
  int first_edge;
};

__device__ void append(const int* starts, int v, Item* queue, Counts* counts) {
  const int first = starts[v];
  const int degree = starts[v + 1] - first;
  if (degree == 0) return;
  const Counts before = atomicAdd(counts, (Counts{1} << 32) + degree);
  queue[before >> 32] = {static_cast<int>(before & 0xffffffff), first};
}

__global__ void begin(const int* starts, int source, int* levels, Item* queue, Counts* counts) {
  levels[source] = 0;
  append(starts, source, queue, counts);
}

__global__ void expand(const int* starts, const int* neighbours, Item* frontier, int size,
                       int edges, int level, int* levels, Counts* counts) {
  const int edge = static_cast<int>(blockIdx.x * block_size + threadIdx.x);
  if (edge >= edges) return;
  int low = 0;
  int high = size - 1;
  while (low < high) {
    const int middle = (low + high + 1) / 2;
    if (frontier[middle].edges_before <= edge) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  const Item item = frontier[low];
  const int v = neighbours[item.first_edge + edge - item.edges_before];
  cuda::atomic_ref<int, cuda::thread_scope_device> place(levels[v]);
  int unseen = -1;
  if (place.load(cuda::memory_order_relaxed) == unseen &&
      place.compare_exchange_strong(unseen, level, cuda::memory_order_relaxed)) {
    append(starts, v, frontier + size, counts);
  }
}

void find_levels(const int* starts, const int* neighbours, std::size_t vertices,
                 std::size_t /*edges*/, int source, int* levels, int* scratch) {
  auto* counts = reinterpret_cast<Counts*>(scratch);
  auto* frontier = reinterpret_cast<Item*>(counts + most_levels);
  cudaMemsetAsync(levels, 0xff, vertices * sizeof(int));
  cudaMemsetAsync(counts, 0, most_levels * sizeof(Counts));
  begin<<<1, 1>>>(starts, source, levels, frontier, counts);
  for (int level = 1;; ++level) {
    Counts found = 0;
    cudaMemcpy(&found, counts + level - 1, sizeof found, cudaMemcpyDeviceToHost);
    if (found == 0) return;
    const int size = static_cast<int>(found >> 32);
    const int edges = static_cast<int>(found & 0xffffffff);
    expand<<<(edges + block_size - 1) / block_size, block_size>>>(
        starts, neighbours, frontier, size, edges, level, levels, counts + level);
    frontier += size;
  }
}
