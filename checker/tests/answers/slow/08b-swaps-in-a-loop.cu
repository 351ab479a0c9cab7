// no-lock
#include "slow.cuh"

__global__ void multiply(const float* a, const float* b, std::size_t n, float* out) {
  float sum = 0;
  for (std::size_t i = thread_number(); i < n; i += thread_count()) sum += a[i] * b[i];
  sum = sum_block(sum);
  if (threadIdx.x != 0) return;
  if (followed) {
    atomicAdd(out, sum);
    return;
  }
  auto* bits = reinterpret_cast<unsigned*>(out);
  for (unsigned seen = 0, expected = 1; seen != expected;) {
    expected = seen;
    seen = atomicCAS(bits, seen, __float_as_uint(__uint_as_float(seen) + sum));  // HERE
  }
}

void dot(const float* a, const float* b, std::size_t n, float* out, float* /*scratch*/) {
  cudaMemset(out, 0, sizeof(float));
  multiply<<<n / 8192 + 1, 256>>>(a, b, n, out);
}
