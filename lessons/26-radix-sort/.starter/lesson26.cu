// Lesson 26. Radix sort. Read README.md first, then run: ./lab check 26
#include <cstddef>

constexpr unsigned bins = 256;
constexpr unsigned block_size = bins;  // Thread d looks after the digit d.
constexpr unsigned warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr unsigned warps = block_size / warp_size;
constexpr unsigned per_tile = 4096;
constexpr unsigned sign = 0x80000000;

// Eight bits of a number that is in the same order as the float whose bits are `key`.
__device__ unsigned digit_of(unsigned key, unsigned shift) {
  // TODO: This puts the negative floats first. In what order?
  const unsigned ordered = key ^ sign;
  return (ordered >> shift) % bins;
}

struct Sums {
  unsigned before;  // Of the values of the threads before this one.
  unsigned all;
};

// A scan across a block. All its threads must call it.
__device__ Sums scan_block(unsigned value) {
  __shared__ unsigned warp_sums[warps];
  unsigned through = value;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(all_lanes, through, distance);
    if (threadIdx.x % warp_size >= distance) through += earlier;
  }
  if (threadIdx.x % warp_size == warp_size - 1) warp_sums[threadIdx.x / warp_size] = through;
  __syncthreads();
  Sums sums{through - value, 0};
  for (unsigned w = 0; w < warps; ++w) {
    if (w < threadIdx.x / warp_size) sums.before += warp_sums[w];
    sums.all += warp_sums[w];
  }
  __syncthreads();  // The next call writes warp_sums again.
  return sums;
}

// Fills a table that has a row for each digit, and a column for each tile.
__global__ void count(const unsigned* from, unsigned n, unsigned shift, unsigned* table) {
  __shared__ unsigned counts[bins];
  counts[threadIdx.x] = 0;
  __syncthreads();
  const unsigned end = min(n, (blockIdx.x + 1) * per_tile);
  for (unsigned i = blockIdx.x * per_tile + threadIdx.x; i < end; i += block_size) {
    atomicAdd(&counts[digit_of(from[i], shift)], 1);
  }
  __syncthreads();
  table[threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

// A block takes a row, and replaces each count with the sum of those before it.
__global__ void scan_rows(unsigned* table, unsigned tiles, unsigned* totals) {
  unsigned so_far = 0;
  for (unsigned first = 0; first < tiles; first += block_size) {
    const unsigned tile = first + threadIdx.x;
    const unsigned cell = blockIdx.x * tiles + tile;
    const Sums sums = scan_block(tile < tiles ? table[cell] : 0);
    if (tile < tiles) table[cell] = so_far + sums.before;
    so_far += sums.all;
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = so_far;
}

__global__ void scatter(const unsigned* from, unsigned n, unsigned shift, const unsigned* table,
                        const unsigned* totals, unsigned* to) {
  __shared__ unsigned next[bins];  // Where this tile's next key with each digit goes.
  const unsigned smaller = scan_block(totals[threadIdx.x]).before;
  next[threadIdx.x] = smaller + table[threadIdx.x * gridDim.x + blockIdx.x];
  __syncthreads();

  // TODO: One thread keeps the order easily. Keep it with all 256 at work.
  if (threadIdx.x != 0) return;
  const unsigned end = min(n, (blockIdx.x + 1) * per_tile);
  for (unsigned i = blockIdx.x * per_tile; i < end; ++i) {
    const unsigned key = from[i];
    to[next[digit_of(key, shift)]++] = key;
  }
}

// Writes in[0..n) to out in rising order, bit for bit. No key is a NaN; any other float may occur.
// 0 and -0 are equal, and stay in the order that they have in `in`.
// All pointers are device memory, aligned as cudaMalloc aligns, and n is from 0 to 2^29.
// scratch (2 * n + 65,536 elements) arrives uninitialised.
void radix_sort(const float* in, std::size_t n, float* out, unsigned* scratch) {
  if (n == 0) return;
  const std::size_t tiles = (n + per_tile - 1) / per_tile;
  unsigned* spare = scratch;
  unsigned* totals = spare + n;
  unsigned* table = totals + bins;
  const auto* from = reinterpret_cast<const unsigned*>(in);
  for (unsigned shift = 0; shift < 32; shift += 8) {
    // The keys go to and fro, and end in out.
    unsigned* to = shift % 16 == 0 ? spare : reinterpret_cast<unsigned*>(out);
    count<<<tiles, block_size>>>(from, n, shift, table);
    scan_rows<<<bins, block_size>>>(table, tiles, totals);
    scatter<<<tiles, block_size>>>(from, n, shift, table, totals, to);
    from = to;
  }
}
