// Count, scan and scatter kernels for each digit. The scatter writes straight to memory.
#include "planted.cuh"

struct Slips {
  bool zeros_apart, reversed_ties, no_wait;
};

constexpr unsigned tile_size = 4096;

__device__ unsigned digit(float key, int shift, Slips slips) {
  const unsigned bits = key == 0 && !slips.zeros_apart ? 0 : __float_as_uint(key);
  return (bits >> 31 ? ~bits : bits ^ 1U << 31) >> shift & 255;
}

__global__ void count(const float* keys, unsigned n, int shift, unsigned* table, Slips slips) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  const unsigned end = min(n, (blockIdx.x + 1) * tile_size);
#pragma unroll 4
  for (unsigned i = blockIdx.x * tile_size + threadIdx.x; i < end; i += 256)
    atomicAdd(&bins[digit(keys[i], shift, slips)], 1);
  __syncthreads();
  table[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

// A warp scans a row in place, and gives its sum.
__global__ void scan(unsigned* table, unsigned length, unsigned* sums) {
  unsigned* row = table + size_t{blockIdx.x} * length;
  unsigned carry = 0;
  for (unsigned i = threadIdx.x; i < length + threadIdx.x; i += 32) {
    const unsigned own = i < length ? row[i] : 0;
    unsigned sum = own;
    for (unsigned d = 1; d < 32; d *= 2)
      if (const unsigned up = __shfl_up_sync(~0U, sum, d); threadIdx.x >= d) sum += up;
    if (i < length) row[i] = carry + sum - own;
    carry += __shfl_sync(~0U, sum, 31);
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = carry;
}

// The block takes 256 keys at a time, and its warps take turns at the counters.
__global__ void place(const float* keys, unsigned n, int shift, const unsigned* table,
                      const unsigned* starts, float* to, Slips slips) {
  __shared__ unsigned next[256];
  const unsigned t = threadIdx.x, lane = t % 32, end = min(n, (blockIdx.x + 1) * tile_size);
  next[t] = starts[t] + table[t * gridDim.x + blockIdx.x];
  for (unsigned i = blockIdx.x * tile_size + t; i - t < end; i += 256) {
    const float key = i < n ? keys[i] : 0;
    const unsigned d = i < n ? digit(key, shift, slips) : 256;
    const unsigned same = __match_any_sync(~0U, d);
    unsigned at = __popc(same & (slips.reversed_ties ? ~1U << lane : ~(~0U << lane)));
    const unsigned added = at == 0 ? __popc(same) : 0;
    for (unsigned turn = 0; turn < 8; ++turn) {
      __syncthreads();
      if (turn != t / 32) continue;
      if (i < n) at += next[d];
      if (!slips.no_wait) __syncwarp();
      if (i < n && added != 0) next[d] += added;
    }
    if (i < n) to[at] = key;
  }
}

void radix_sort(const float* in, size_t n, float* out, unsigned* scratch) {
  const Slips slips{
      planted("zeros-apart"),    // zeros-apart: zeros out of order
      planted("reversed-ties"),  // reversed-ties: a wrong order
      planted("no-wait"),        // no-wait: race on shared memory
  };
  if (n == 0) return;
  const unsigned tiles = (n - 1) / tile_size + 1;
  unsigned* starts = scratch + n;
  unsigned* table = starts + 257;
  for (int shift = 0; shift < 32; shift += 8) {
    float* to = shift % 16 ? out : reinterpret_cast<float*>(scratch);
    count<<<tiles, 256>>>(in, n, shift, table, slips);
    scan<<<256, 32>>>(table, tiles, starts);
    scan<<<1, 32>>>(starts, 256, starts + 256);
    place<<<tiles, 256>>>(in, n, shift, table, starts, to, slips);
    in = to;
  }
}
