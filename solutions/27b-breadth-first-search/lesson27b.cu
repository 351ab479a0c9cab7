// Challenge 27b, solved. Breadth-first search.
#include <cstddef>
#include <cuda/atomic>

constexpr int block_size = 256;
constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int per_thread = 8;  // Edges.
constexpr int per_block = block_size * per_thread;
constexpr int unreached = -1;

// Vertices in the high half and their edges in the low half, so that one addition counts both.
using Tally = unsigned long long;
__host__ __device__ int vertices_in(Tally tally) { return static_cast<int>(tally >> 32); }
__host__ __device__ int edges_in(Tally tally) { return static_cast<int>(tally & 0xffffffff); }

// A vertex in the queue. The edges of all queued vertices are numbered in the queue's order.
struct alignas(8) Queued {
  int first_number;
  int first_edge;  // The same edge's place in `neighbours`.
};

struct Search {
  const int* starts;
  const int* neighbours;
  int* levels;
  Tally* queued;  // So far, over all levels.
  Queued* queue;
};

// A vertex with no edges leads nowhere, and stays out of the queue.
__device__ Tally tally_of(int edges) { return edges > 0 ? Tally{1} << 32 | edges : 0; }

// Of all the threads that reach a vertex, exactly one gets true.
__device__ bool claim(int& level, int value) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> place(level);
  // Most edges lead to a vertex that is taken, and a load is cheaper than a failed exchange.
  return place.load(cuda::memory_order_relaxed) == unreached &&
         atomicCAS(&level, unreached, value) == unreached;
}

// Every lane of a warp calls this, and gets the tally of all that is queued before its own.
__device__ Tally reserve(Tally* queued, Tally own) {
  const unsigned lane = threadIdx.x % warp_size;
  Tally through = own;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const Tally earlier = __shfl_up_sync(all_lanes, through, distance);
    if (lane >= distance) through += earlier;
  }
  Tally before_warp = 0;
  if (lane == warp_size - 1 && through != 0) before_warp = atomicAdd(queued, through);
  return __shfl_sync(all_lanes, before_warp, warp_size - 1) + through - own;
}

// The place in queue[low..high) of the vertex that has the edge with this number.
__device__ int owner_of(const Queued* queue, int low, int high, int number) {
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (queue[middle].first_number <= number) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

__global__ void begin(Search search, int source) {
  const int first = search.starts[source];
  search.levels[source] = 0;
  search.queue[0] = {0, first};
  *search.queued = tally_of(search.starts[source + 1] - first);
}

// The frontier is the part of the queue between two tallies. Threads share out its edges, not its
// vertices, so a hub is spread over as many blocks as it needs.
__global__ void expand(Search search, Tally from, Tally to, int level) {
  const int warp = blockIdx.x * (block_size / warp_size) + threadIdx.x / warp_size;
  const int number = edges_in(from) + warp * warp_size * per_thread + threadIdx.x % warp_size;

  int targets[per_thread];
  int owner = vertices_in(from);
  for (int k = 0; k < per_thread; ++k) {
    const int own = number + k * warp_size;
    targets[k] = unreached;
    if (own >= edges_in(to)) continue;
    // Each queued vertex has an edge, so 32 edges on is at most 32 vertices on.
    const int end = k == 0 ? vertices_in(to) : min(vertices_in(to), owner + warp_size + 1);
    owner = owner_of(search.queue, owner, end, own);
    const Queued vertex = search.queue[owner];
    targets[k] = search.neighbours[vertex.first_edge + own - vertex.first_number];
  }

  int firsts[per_thread] = {};
  int counts[per_thread] = {};
  Tally found = 0;
  for (int k = 0; k < per_thread; ++k) {
    if (targets[k] == unreached || !claim(search.levels[targets[k]], level)) continue;
    firsts[k] = search.starts[targets[k]];
    counts[k] = search.starts[targets[k] + 1] - firsts[k];
    found += tally_of(counts[k]);
  }

  Tally before = reserve(search.queued, found);
  for (int k = 0; k < per_thread; ++k) {
    if (counts[k] > 0) search.queue[vertices_in(before)] = {edges_in(before), firsts[k]};
    before += tally_of(counts[k]);
  }
}

// Sets levels[v] to the least number of edges on a path from `source` to v, or to -1 if there is no
// path. Vertex v has an edge to each of neighbours[starts[v]..starts[v + 1]), one way only. starts
// has vertices + 1 elements, from 0 up to `edges`. A vertex may have no edges, or all of them, and
// an edge may be repeated, or lead back to its own vertex. No level is above 500.
// vertices is from 1 to 2^20, edges is from 0 to 2^24, and source is less than vertices.
// All pointers are device memory, aligned as cudaMalloc aligns. levels and scratch
// (6 * vertices + edges / 8 + 4096 ints) arrive uninitialised.
void find_levels(const int* starts, const int* neighbours, std::size_t vertices,
                 std::size_t /*edges*/, int source, int* levels, int* scratch) {
  const Search search{starts, neighbours, levels, reinterpret_cast<Tally*>(scratch),
                      reinterpret_cast<Queued*>(scratch + warp_size)};
  cudaMemsetAsync(levels, 0xff, vertices * sizeof(int));  // An int with all bits set is -1.
  begin<<<1, 1>>>(search, source);
  Tally done = 0;
  for (int level = 1;; ++level) {
    Tally queued = done;  // If the copy fails, the loop ends.
    cudaMemcpy(&queued, search.queued, sizeof queued, cudaMemcpyDeviceToHost);
    if (queued == done) return;
    const int blocks = (edges_in(queued - done) + per_block - 1) / per_block;
    expand<<<blocks, block_size>>>(search, done, queued, level);
    done = queued;
  }
}
