// Lesson 15. Finds the bin that each value falls in.
#include <cstddef>

constexpr unsigned block_size = 256;
constexpr int group_count = 4;
constexpr int group_size = 4;

// How many of the `length` rising numbers are at most `limit`: a binary search.
__device__ int count_at_most(const int* rising, int length, int limit) {
  // Those before `low` are at most the limit. Those from `high` on are above it.
  int low = 0;
  int high = length;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (rising[middle] <= limit)
      low = middle + 1;  // Past it, so that the range always shrinks.
    else
      high = middle;
  }
  return low;
}

__global__ void search_edges(const int* values, std::size_t n, const int* edges, int* bins) {
  // The block keeps the edges in groups. A value that reaches a group's fence is past all of it.
  __shared__ int table[group_count][group_size];
  __shared__ int fences[group_count];
  if (threadIdx.x < group_count * group_size) {
    const int row = threadIdx.x / group_size;
    const int column = threadIdx.x % group_size;
    table[row][column] = edges[threadIdx.x];
    if (column == group_size - 1) fences[row] = table[row][column];
  }
  __syncthreads();

  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int value = values[i];
  // First the group, and then the place within it. No group comes after the last.
  const int group = count_at_most(fences, group_count - 1, value);
  const int within = count_at_most(table[group], group_size, value);
  bins[i] = group * group_size + within;
}

// Sets bins[i] to how many of the 16 edges are at most values[i], for each i below n. The edges
// rise strictly. All three arrays are in the GPU's memory, and n is from 1 to 2^30.
void find_bins(const int* values, std::size_t n, const int* edges, int* bins) {
  search_edges<<<(n + block_size - 1) / block_size, block_size>>>(values, n, edges, bins);
}
