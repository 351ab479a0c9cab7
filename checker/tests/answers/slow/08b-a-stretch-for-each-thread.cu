// coalesce-loads
#include "slow.cuh"

constexpr unsigned each = 64;

__global__ void multiply(const float* a, const float* b, std::size_t n, float* out) {
  float sum = 0;
  for (unsigned k = 0; k < each; ++k) {
    const std::size_t i =
        followed ? thread_number() + k * thread_count() : thread_number() * each + k;
    if (i < n) sum += a[i] * b[i];  // HERE
  }
  sum = sum_block(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

void dot(const float* a, const float* b, std::size_t n, float* out, float* /*scratch*/) {
  cudaMemset(out, 0, sizeof(float));
  multiply<<<n / 256 / each + 1, 256>>>(a, b, n, out);
}
