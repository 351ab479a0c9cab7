// fails 27b: a wrong level
// Wrong: the number of a hub's pieces is rounded down, so its last few edges are never followed.
#include <cstddef>

constexpr int piece = 256;

__device__ void append(const int* starts, int vertex, int2* queue, int* count) {
  const int first = starts[vertex], end = starts[vertex + 1];
  const int pieces = max((end - first) / piece, 1);
  const int place = atomicAdd(count, pieces);
  for (int i = 0; i < pieces; ++i)
    queue[place + i] = {first + i * piece, min(first + (i + 1) * piece, end)};
}

__global__ void begin(const int* starts, int source, int* levels, int2* queue, int* count) {
  levels[source] = *count = 0;
  append(starts, source, queue, count);
}

__global__ void follow(const int* starts, const int* neighbours, int* levels, int level,
                       int2* queue, int* count, int done) {
  const int2 edges = queue[done + blockIdx.x];
  for (int e = edges.x + int(threadIdx.x); e < edges.y; e += 32)
    if (atomicCAS(&levels[neighbours[e]], -1, level) == -1)
      append(starts, neighbours[e], queue, count);
}

void find_levels(const int* starts, const int* neighbours, std::size_t vertices, std::size_t,
                 int source, int* levels, int* scratch) {
  auto* queue = reinterpret_cast<int2*>(scratch + 32);
  cudaMemset(levels, 0xff, vertices * sizeof(int));
  begin<<<1, 1>>>(starts, source, levels, queue, scratch);
  for (int level = 1, done = 0, count = 0;; ++level, done = count) {
    cudaMemcpy(&count, scratch, sizeof count, cudaMemcpyDeviceToHost);
    if (count == done) return;
    follow<<<count - done, 32>>>(starts, neighbours, levels, level, queue, scratch, done);
  }
}
