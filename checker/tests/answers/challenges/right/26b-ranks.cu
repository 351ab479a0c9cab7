// passes 26b
// One kernel: two warps find the tile's splits, and each record searches for its own place.
#include <cstddef>

struct alignas(8) Record {
  int key;
  int value;
};

constexpr unsigned block_size = 256;
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned per_tile = 2048;

// The split at k. A whole warp calls this, and makes 32 guesses at a time.
__device__ unsigned split(const Record* a, unsigned a_size, const Record* b, unsigned b_size,
                          unsigned k) {
  unsigned low = k > b_size ? k - b_size : 0;
  unsigned high = min(k, a_size);
  while (low < high) {
    const unsigned step = (high - low + warp_size - 1) / warp_size;
    const unsigned i = low + threadIdx.x % warp_size * step;
    const bool is_small = i < high && a[i].key <= b[k - 1 - i].key;
    const unsigned small = __popc(__ballot_sync(all_lanes, is_small));
    high = min(high, low + small * step);
    if (small > 0) low += (small - 1) * step + 1;
  }
  return low;
}

// How many of the sorted keys go before this one.
__device__ unsigned count_before(const int* keys, unsigned size, int key, bool ties_too) {
  unsigned low = 0;
  unsigned high = size;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    const int other = keys[middle];
    if (other < key || (ties_too && other == key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

__global__ void merge_tiles(const Record* a, unsigned a_size, const Record* b, unsigned b_size,
                            Record* out) {
  __shared__ unsigned edges[2];
  __shared__ int keys[per_tile];
  __shared__ int values[per_tile];
  const unsigned first = blockIdx.x * per_tile;
  const unsigned size = min(per_tile, a_size + b_size - first);
  const unsigned warp = threadIdx.x / warp_size;
  if (warp < 2) {
    const unsigned edge = split(a, a_size, b, b_size, first + warp * size);
    if (threadIdx.x % warp_size == 0) edges[warp] = edge;
  }
  __syncthreads();

  const unsigned a_first = edges[0];
  const unsigned from_a = edges[1] - a_first;
  for (unsigned i = threadIdx.x; i < size; i += block_size) {
    const Record record = i < from_a ? a[a_first + i] : b[first - a_first + i - from_a];
    keys[i] = record.key;
    values[i] = record.value;
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i < size; i += block_size) {
    const int key = keys[i];
    const unsigned place = i < from_a ? i + count_before(keys + from_a, size - from_a, key, false)
                                      : i - from_a + count_before(keys, from_a, key, true);
    out[first + place] = Record{key, values[i]};
  }
}

void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* /*scratch*/) {
  const std::size_t tiles = (a_size + b_size + per_tile - 1) / per_tile;
  if (tiles > 0) merge_tiles<<<tiles, block_size>>>(a, a_size, b, b_size, out);
}
