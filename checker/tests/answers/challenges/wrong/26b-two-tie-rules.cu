// fails 26b: equal keys out of order
// Wrong: the search for a tile's edge gives ties to b, and the search within a tile gives them to
// a.
#include <cstddef>

struct alignas(8) Record {
  int key;
  int value;
};

constexpr int threads = 256, each = 7, tile_size = threads * each;

__device__ int search(const Record* a, int m, const Record* b, int n, int k, bool ties_to_a) {
  int low = max(0, k - n), high = min(k, m);
  while (low < high) {
    int i = (low + high) / 2, x = a[i].key, y = b[k - 1 - i].key;
    if (x < y || (ties_to_a && x == y))
      low = i + 1;
    else
      high = i;
  }
  return low;
}

__global__ void merge_tile(const Record* a, int m, const Record* b, int n, Record* out) {
  __shared__ Record parts[tile_size], merged[tile_size];
  __shared__ int edges[2];
  int t = (int)threadIdx.x, start = (int)blockIdx.x * tile_size;
  int length = min(tile_size, m + n - start);
  if (t < 2) edges[t] = search(a, m, b, n, start + t * length, false);
  __syncthreads();
  int from_a = edges[1] - edges[0];
  for (int i = t; i < length; i += threads)
    parts[i] = i < from_a ? a[edges[0] + i] : b[start - edges[0] + i - from_a];
  __syncthreads();
  int k = min(t * each, length);
  int i = search(parts, from_a, parts + from_a, length - from_a, k, true), j = from_a + k - i;
  for (int end = min(k + each, length); k < end; ++k)
    merged[k] = parts[j == length || (i < from_a && parts[i].key <= parts[j].key) ? i++ : j++];
  __syncthreads();
  for (int at = t; at < length; at += threads) out[start + at] = merged[at];
}

void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* /*scratch*/) {
  std::size_t tiles = (a_size + b_size + tile_size - 1) / tile_size;
  if (tiles > 0) merge_tile<<<tiles, threads>>>(a, (int)a_size, b, (int)b_size, out);
}
