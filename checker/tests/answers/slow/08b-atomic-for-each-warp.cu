// fewer-atomics
#include "slow.cuh"

__global__ void multiply(const float* a, const float* b, std::size_t n, float* out) {
  float sum = 0;
  for (std::size_t i = thread_number(); i < n; i += thread_count()) sum += a[i] * b[i];
  sum = followed ? sum_block(sum) : sum_warp(sum);
  if (threadIdx.x % (followed ? 256 : 32) == 0) atomicAdd(out, sum);  // HERE
}

void dot(const float* a, const float* b, std::size_t n, float* out, float* /*scratch*/) {
  cudaMemset(out, 0, sizeof(float));
  multiply<<<n / 1024 + 1, 256>>>(a, b, n, out);
}
