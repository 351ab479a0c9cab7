// Lesson 15. Finds the bin that each value falls in.
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr int edge_count = 16;

__global__ void search_edges(const int* values, std::size_t n, const int* edges, int* bins) {
  // Every thread reads the edges several times, so the block keeps a copy.
  __shared__ int table[edge_count];
  if (threadIdx.x < edge_count) table[threadIdx.x] = edges[threadIdx.x];
  __syncthreads();  // Sixteen threads write it, and all read it.

  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int value = values[i];

  // A binary search. Edges before `low` are at most the value; those from `high` on are above it.
  int low = 0;
  int high = edge_count;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (table[middle] <= value)
      low = middle + 1;  // Past it, so that the range always shrinks.
    else
      high = middle;
  }
  bins[i] = low;
}

// Sets bins[i] to how many of the 16 edges are at most values[i], for each i below n. The edges
// rise strictly. All three arrays are in the GPU's memory, and n is from 1 to 2^30.
void find_bins(const int* values, std::size_t n, const int* edges, int* bins) {
  search_edges<<<(n + block_size - 1) / block_size, block_size>>>(values, n, edges, bins);
}
