// It votes twice, and stores straight from its registers.
#include <cuda/atomic>

#include "planted.cuh"

struct Slips {
  bool zero_padding, later_lanes, no_barrier;
};

constexpr unsigned items = 16, warps = 8, tile_size = 32 * warps * items;
using Word = unsigned long long;
using Posted = cuda::atomic_ref<Word, cuda::thread_scope_device>;

// The low two bits are 1 beside a tile's own count, and 2 beside the count up to its end.
__device__ unsigned kept_before(Word* posts, int tile, Word own) {
  if (threadIdx.x == 0) Posted(posts[tile]).store(own << 2 | 1, cuda::memory_order_relaxed);
  unsigned before = 0;
  for (int other = tile - 1 - int(threadIdx.x), last = 0; last == 0; other -= 32) {
    Word post = other < 0 ? 2 : 0;
    while (post == 0) post = Posted(posts[other]).load(cuda::memory_order_relaxed);
    last = __ffs(int(__ballot_sync(~0U, (post & 2) != 0)));
    if (last == 0 || int(threadIdx.x) < last) before += post >> 2;
  }
  for (int d = 16; d > 0; d /= 2) before += __shfl_xor_sync(~0U, before, d);
  if (threadIdx.x == 0)
    Posted(posts[tile]).store((before + own) << 2 | 2, cuda::memory_order_relaxed);
  return before;
}

__global__ void filter(const int* in, size_t n, int limit, int* out, unsigned* count, Word* posts,
                       Slips slips) {
  __shared__ unsigned tile, before, counts[warps];
  const unsigned lane = threadIdx.x, warp = threadIdx.y;
  if (lane + warp == 0) tile = atomicAdd(&posts[gridDim.x], 1);
  __syncthreads();
  int values[items];
  size_t i = size_t{tile} * tile_size + warp * 32 * items + lane;
  for (int& value : values) value = i < n ? in[i] : slips.zero_padding ? 0 : limit, i += 32;
  unsigned own = 0;
  for (const int value : values) own += __popc(__ballot_sync(~0U, value > limit));
  if (lane == 0) counts[warp] = own;
  __syncthreads();
  if (warp == 0) {
    unsigned all = 0;
    for (const unsigned each : counts) all += each;
    const unsigned earlier = kept_before(posts, int(tile), all);
    if (lane == 0) before = earlier;
    if (lane == 0 && tile + 1 == gridDim.x) *count = earlier + all;
  }
  if (!slips.no_barrier) __syncthreads();
  unsigned at = before;
  for (unsigned w = 0; w < warp; ++w) at += counts[w];
  for (const int value : values) {
    const unsigned votes = __ballot_sync(~0U, value > limit);
    const unsigned ahead = slips.later_lanes ? ~1U << lane : ~(~0U << lane);
    if (value > limit) out[at + __popc(votes & ahead)] = value;
    at += __popc(votes);
  }
}

void keep_above(const int* in, size_t n, int limit, int* out, unsigned* count, Word* scratch) {
  const Slips slips{
      planted("zero-padding"),  // zero-padding: out of bounds in global memory
      planted("later-lanes"),   // later-lanes: a lost order
      planted("no-barrier"),    // no-barrier: race on shared memory
  };
  if (planted("extra-copy")) {  // extra-copy: more than one pass
    cudaMemcpy(out, in, n * sizeof(int), cudaMemcpyDeviceToDevice);
  }
  const size_t tiles = n / tile_size + 1;
  cudaMemset(scratch, 0, (tiles + 1) * sizeof(Word));
  filter<<<tiles, dim3(32, warps)>>>(in, n, limit, out, count, scratch, slips);
}
