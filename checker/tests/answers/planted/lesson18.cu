#include "planted.cuh"

struct Slips {
  bool plain, global, narrow, no_tail, short_stride, wraps;
};

// One set of bins for each warp, and loads of four bytes.
__global__ void tally(const unsigned char* in, size_t n, unsigned* bins, Slips slips) {
  __shared__ unsigned own[8][256];
  for (auto& set : own) set[threadIdx.x] = 0;
  __syncthreads();
  unsigned* set = slips.global ? bins : own[threadIdx.x / 32];
  const auto add = [&](unsigned char byte) {
    if (slips.plain)
      ++set[byte];
    else
      atomicAdd(&set[byte], 1);
  };
  const size_t first = size_t{blockIdx.x} * 256 + threadIdx.x;
  const size_t threads = size_t{gridDim.x} * 256;
  const size_t words = slips.narrow ? 0 : n / 4;
#pragma unroll 4
  for (size_t i = first; i < words; i += slips.short_stride ? 256 : threads) {
    const uchar4 four = reinterpret_cast<const uchar4*>(in)[i];
    add(four.x);
    add(four.y);
    add(four.z);
    add(four.w);
  }
  for (size_t i = 4 * words + first; i < n && !slips.no_tail; i += threads) add(in[i]);
  __syncthreads();
  unsigned total = 0;
  for (const auto& each : own) total += each[threadIdx.x];
  atomicAdd(&bins[threadIdx.x], slips.wraps ? total % 65536 : total);
}

void histogram(const unsigned char* in, size_t n, unsigned* bins) {
  const Slips slips{
      planted("plain"),         // plain: race on shared memory
      planted("global"),        // global: too many global atomics
      planted("narrow"),        // narrow: narrow loads
      planted("no-tail"),       // no-tail: a wrong count
      planted("short-stride"),  // short-stride: a wrong count
      planted("wraps"),         // wraps: a wrong count
  };
  const bool in_bytes = planted("few-bytes");  // few-bytes: uninitialised global memory
  cudaMemset(bins, 0, in_bytes ? 256 : 1024);
  const int blocks = n < 100'000 ? 2 : 1056;
  tally<<<blocks, 256>>>(in, n, bins, slips);
}
