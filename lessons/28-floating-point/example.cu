// A whole program around squared_error(), for ./lab debug, sanitize and profile.
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

void squared_error(const __half* a, const __half* b, std::size_t n, float* out, float* scratch);

__half* filled_with(float value, std::size_t n) {
  const std::vector<__half> values(n, __float2half(value));
  __half* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof(__half));
  cudaMemcpy(buffer, values.data(), n * sizeof(__half), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t n = 10'000;
  __half* a = filled_with(300, n);
  __half* b = filled_with(299, n);
  float* out = nullptr;
  float* scratch = nullptr;
  cudaMalloc(&out, sizeof(float));
  cudaMalloc(&scratch, (n / 16 + 4096) * sizeof(float));

  squared_error(a, b, n, out, scratch);
  float sum = 0;
  cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
  std::printf("The squared error is %g, and should be %zu.\n", sum, n);
  for (__half* buffer : {a, b}) cudaFree(buffer);
  for (float* buffer : {out, scratch}) cudaFree(buffer);
}
