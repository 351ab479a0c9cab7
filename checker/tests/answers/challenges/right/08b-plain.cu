// Plain: two products for each thread, shuffles in every warp, and an atomicAdd for each block.
#include <cstddef>

__device__ float warp_sum(float value) {
  for (int stride = 16; stride > 0; stride /= 2)
    value += __shfl_down_sync(0xffffffff, value, stride);
  return value;
}

__global__ void dot_kernel(const float* a, const float* b, std::size_t n, float* out) {
  __shared__ float sums[8];
  const unsigned t = threadIdx.x;
  const std::size_t i = std::size_t{blockIdx.x} * 512 + t;
  float sum = 0;
  if (i < n) sum += a[i] * b[i];
  if (i + 256 < n) sum += a[i + 256] * b[i + 256];
  sum = warp_sum(sum);
  if (t % 32 == 0) sums[t / 32] = sum;
  __syncthreads();
  if (t < 32) {
    sum = warp_sum(t < 8 ? sums[t] : 0.0f);
    if (t == 0) atomicAdd(out, sum);
  }
}

void dot(const float* a, const float* b, std::size_t n, float* out, float*) {
  cudaMemset(out, 0, sizeof(float));
  if (n > 0) dot_kernel<<<(n + 511) / 512, 256>>>(a, b, n, out);
}
