// Plain: pairs in a shared-memory tree, a grid-stride first pass, and one block to finish.
#include <cmath>
#include <cstddef>

struct Pair {
  float value;
  unsigned index;
};

__device__ Pair better(Pair a, Pair b) {
  return a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b;
}

__device__ Pair block_best(Pair mine) {
  __shared__ Pair cells[256];
  const unsigned t = threadIdx.x;
  cells[t] = mine;
  __syncthreads();
  for (unsigned stride = 128; stride > 0; stride /= 2) {
    if (t < stride) cells[t] = better(cells[t], cells[t + stride]);
    __syncthreads();
  }
  return cells[0];
}

__global__ void first_pass(const float* in, std::size_t n, Pair* pairs) {
  Pair best{-INFINITY, 0};
  for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    best = better(best, {in[i], i});
  best = block_best(best);
  if (threadIdx.x == 0) pairs[blockIdx.x] = best;
}

__global__ void second_pass(const Pair* pairs, unsigned count, std::size_t* out) {
  Pair best{-INFINITY, 0};
  for (unsigned i = threadIdx.x; i < count; i += 256) best = better(best, pairs[i]);
  best = block_best(best);
  if (threadIdx.x == 0) *out = best.index;
}

void argmax(const float* in, std::size_t n, std::size_t* out, unsigned long long* scratch) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  auto* pairs = reinterpret_cast<Pair*>(scratch);
  first_pass<<<multiprocessors * 8, 256>>>(in, n, pairs);
  second_pass<<<1, 256>>>(pairs, multiprocessors * 8, out);
}
