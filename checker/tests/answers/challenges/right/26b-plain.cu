// passes 26b
// As the page suggests: a kernel finds the splits, and each thread merges a run of 7 records.
#include <cstddef>

// Aligned, so that one load or store moves all of it.
struct alignas(8) Record {
  int key;
  int value;
};

constexpr unsigned block_size = 256;
constexpr unsigned run = 7;
constexpr unsigned per_tile = block_size * run;

// How many of the first k merged records come from a.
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

__global__ void find_splits(const Record* a, unsigned a_size, const Record* b, unsigned b_size,
                            unsigned tiles, unsigned* splits) {
  const unsigned edge = blockIdx.x * block_size + threadIdx.x;
  if (edge > tiles) return;
  splits[edge] = split(a, a_size, b, b_size, min(edge * per_tile, a_size + b_size));
}

__global__ void merge_tiles(const Record* a, const Record* b, unsigned total,
                            const unsigned* splits, Record* out) {
  __shared__ Record parts[per_tile];
  __shared__ Record merged[per_tile];
  const unsigned first = blockIdx.x * per_tile;
  const unsigned size = min(per_tile, total - first);
  const unsigned a_first = splits[blockIdx.x];
  const unsigned b_first = first - a_first;
  const unsigned a_size = splits[blockIdx.x + 1] - a_first;
  const unsigned b_size = size - a_size;
  for (unsigned i = threadIdx.x; i < a_size; i += block_size) parts[i] = a[a_first + i];
  for (unsigned j = threadIdx.x; j < b_size; j += block_size) parts[a_size + j] = b[b_first + j];
  __syncthreads();

  const Record* b_part = parts + a_size;
  const unsigned begin = min(threadIdx.x * run, size);
  const unsigned end = min(begin + run, size);
  unsigned i = split(parts, a_size, b_part, b_size, begin);
  unsigned j = begin - i;
  for (unsigned k = begin; k < end; ++k) {
    if (j == b_size || (i < a_size && parts[i].key <= b_part[j].key)) {
      merged[k] = parts[i++];
    } else {
      merged[k] = b_part[j++];
    }
  }
  __syncthreads();
  for (unsigned k = threadIdx.x; k < size; k += block_size) out[first + k] = merged[k];
}

// Merges a[0..a_size) and b[0..b_size) into out, by rising key. Each is sorted already, and a key
// may be any int. Records with equal keys keep their order, and those of a come before those of b.
// All pointers are device memory, aligned as cudaMalloc aligns, and each size is from 0 to 2^24.
// scratch ((a_size + b_size) / 64 + 1024 elements) arrives uninitialised.
void merge(const Record* a, std::size_t a_size, const Record* b, std::size_t b_size, Record* out,
           unsigned* scratch) {
  const std::size_t total = a_size + b_size;
  if (total == 0) return;
  const std::size_t tiles = (total + per_tile - 1) / per_tile;
  find_splits<<<tiles / block_size + 1, block_size>>>(a, a_size, b, b_size, tiles, scratch);
  merge_tiles<<<tiles, block_size>>>(a, b, total, scratch, out);
}
