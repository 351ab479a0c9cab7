// Experienced: float4 loads, butterfly shuffles, and one launch whose last block adds up the rest.
#include <algorithm>
#include <cstddef>

constexpr unsigned kThreads = 512;

__device__ float warp_sum(float value) {
  for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(0xffffffff, value, mask);
  return value;
}

__device__ float block_sum(float value) {
  __shared__ float sums[kThreads / 32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(lane < kThreads / 32 ? sums[lane] : 0.0f);
}

__global__ void dot_kernel(const float* a, const float* b, std::size_t n, float* out,
                           volatile float* partial, unsigned* done) {
  __shared__ bool last;
  const std::size_t first = blockIdx.x * kThreads + threadIdx.x;
  float sum = 0;
  for (std::size_t i = first; i < n / 4; i += gridDim.x * kThreads) {
    const float4 x = __ldg(reinterpret_cast<const float4*>(a) + i);
    const float4 y = __ldg(reinterpret_cast<const float4*>(b) + i);
    sum = fmaf(x.x, y.x, fmaf(x.y, y.y, fmaf(x.z, y.z, fmaf(x.w, y.w, sum))));
  }
  if (const std::size_t i = n / 4 * 4 + first; i < n) sum = fmaf(a[i], b[i], sum);
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sum;
    __threadfence();
    last = atomicAdd(done, 1u) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  sum = 0;
  for (unsigned i = threadIdx.x; i < gridDim.x; i += kThreads) sum += partial[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *out = sum;
}

void dot(const float* a, const float* b, std::size_t n, float* out, float* scratch) {
  const unsigned blocks = std::min<std::size_t>(n / (4 * kThreads) + 1, 1024);
  auto* done = reinterpret_cast<unsigned*>(scratch);
  cudaMemsetAsync(done, 0, sizeof(unsigned));
  dot_kernel<<<blocks, kThreads>>>(a, b, n, out, scratch + 1, done);
}
