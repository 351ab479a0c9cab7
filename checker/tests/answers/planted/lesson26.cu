// Count, scan and scatter kernels for each digit. A warp has a tile, and writes straight to memory.
#include "planted.cuh"

struct Slips {
  bool zeros_apart, reversed_ties, no_wait;
};

constexpr unsigned tile_size = 4096, warps = 4;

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

__global__ void place(const float* keys, unsigned n, int shift, const unsigned* table,
                      unsigned tiles, const unsigned* starts, float* to, Slips slips) {
  __shared__ unsigned all[warps][256];
  unsigned* next = all[threadIdx.y];
  const unsigned lane = threadIdx.x, tile = blockIdx.x * warps + threadIdx.y;
  if (tile >= tiles) return;
  for (unsigned d = lane; d < 256; d += 32) next[d] = starts[d] + table[d * tiles + tile];
  for (unsigned i = tile * tile_size + lane; i - lane < min(n, (tile + 1) * tile_size); i += 32) {
    const float key = i < n ? keys[i] : 0;
    const unsigned d = i < n ? digit(key, shift, slips) : 256;
    const unsigned same = __match_any_sync(~0U, d);
    const unsigned rank = __popc(same & (slips.reversed_ties ? ~1U << lane : ~(~0U << lane)));
    __syncwarp();
    if (i < n) to[next[d] + rank] = key;
    if (!slips.no_wait) __syncwarp();
    if (i < n && rank == 0) next[d] += __popc(same);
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
    place<<<(tiles - 1) / warps + 1, dim3(32, warps)>>>(in, n, shift, table, tiles, starts, to,
                                                        slips);
    in = to;
  }
}
