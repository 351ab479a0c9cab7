// Challenge 26b, solved. Merge.
#include <cstddef>

// Aligned, so that one load or store moves all of it.
struct alignas(8) Record {
  int key;
  int value;
};

constexpr unsigned block_size = 256;
constexpr unsigned per_thread =
    11;  // Odd, so that neighbouring threads' runs begin in other banks.
constexpr unsigned per_tile = block_size * per_thread;

// How many of the first k records of the merge come from a.
__device__ unsigned split(const Record* a, unsigned a_size, const Record* b, unsigned b_size,
                          unsigned k) {
  unsigned low = k > b_size ? k - b_size : 0;
  unsigned high = min(k, a_size);
  while (low < high) {
    const unsigned i = (low + high) / 2;
    if (a[i].key <= b[k - 1 - i].key) {
      low = i + 1;
    } else {
      high = i;
    }
  }
  return low;
}

// A search is a long chain of loads, so all the tiles' searches wait together, in one kernel.
__global__ void split_tiles(const Record* a, unsigned a_size, const Record* b, unsigned b_size,
                            unsigned tiles, unsigned* splits) {
  const unsigned tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile > tiles) return;
  splits[tile] = split(a, a_size, b, b_size, min(tile * per_tile, a_size + b_size));
}

__global__ void merge_tiles(const Record* a, const Record* b, unsigned size, const unsigned* splits,
                            Record* out) {
  __shared__ Record tile[per_tile];
  const unsigned t = threadIdx.x;
  const unsigned first = blockIdx.x * per_tile;
  const unsigned length = min(per_tile, size - first);
  const unsigned a_first = splits[blockIdx.x];
  const unsigned a_length = splits[blockIdx.x + 1] - a_first;
  a += a_first;
  b += first - a_first;

  // The tile holds a's part, and then b's. Past its end, the last record is loaded again.
  Record own[per_thread];
  for (unsigned r = 0; r < per_thread; ++r) {
    const unsigned i = min(r * block_size + t, length - 1);
    own[r] = *(i < a_length ? &a[i] : &b[i - a_length]);
  }
  for (unsigned r = 0; r < per_thread; ++r) tile[r * block_size + t] = own[r];
  __syncthreads();

  // Each thread finds where its run begins, and merges it into registers.
  const unsigned k = min(t * per_thread, length);
  unsigned i = split(tile, a_length, tile + a_length, length - a_length, k);
  unsigned j = a_length + k - i;
  const auto read = [](unsigned at) { return tile[min(at, per_tile - 1)]; };
  Record next_a = read(i);
  Record next_b = read(j);
  for (Record& record : own) {
    const bool takes_a = j >= length || (i < a_length && next_a.key <= next_b.key);
    record = takes_a ? next_a : next_b;
    const Record following = read(takes_a ? ++i : ++j);
    next_a = takes_a ? following : next_a;
    next_b = takes_a ? next_b : following;
  }
  __syncthreads();

  // The runs go back through the tile, so that neighbouring lanes store neighbouring records.
  for (unsigned r = 0; r < per_thread; ++r) tile[t * per_thread + r] = own[r];
  __syncthreads();
  for (unsigned r = 0; r < per_thread; ++r) {
    const unsigned at = r * block_size + t;
    if (at < length) out[first + at] = tile[at];
  }
}

// Merges a[0..a_size) and b[0..b_size) into out, by rising key. Each is sorted already, and a key
// may be any int. Records with equal keys keep their order, and those of a come before those of b.
// All pointers are device memory, aligned as cudaMalloc aligns, and each size is from 0 to 2^24.
// scratch ((a_size + b_size) / 64 + 1024 elements) arrives uninitialised.
void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* scratch) {
  const std::size_t size = a_size + b_size;
  if (size == 0) return;
  const std::size_t tiles = (size + per_tile - 1) / per_tile;
  constexpr unsigned searches = 64;  // Small blocks, so that they spread over the card.
  split_tiles<<<tiles / searches + 1, searches>>>(a, a_size, b, b_size, tiles, scratch);
  merge_tiles<<<tiles, block_size>>>(a, b, size, scratch, out);
}
