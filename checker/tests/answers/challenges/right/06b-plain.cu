// Plain: a tree in dynamic shared memory, one element for each thread, pass after pass.
#include <cmath>
#include <cstddef>

__global__ void block_max(const float* in, std::size_t n, float* out) {
  extern __shared__ float cells[];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + t;
  cells[t] = i < n ? in[i] : -INFINITY;
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) cells[t] = fmaxf(cells[t], cells[t + stride]);
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = cells[0];
}

void maximum(const float* in, std::size_t n, unsigned threads, float* out, float* scratch) {
  while (true) {
    const std::size_t blocks = (n + threads - 1) / threads;
    block_max<<<blocks, threads, threads * sizeof(float)>>>(in, n, blocks == 1 ? out : scratch);
    if (blocks == 1) return;
    in = scratch;
    scratch += blocks;
    n = blocks;
  }
}
