// A whole program around multiply(), for ./lab debug, sanitize and profile.
#include <cuda_fp16.h>

#include <cstdio>
#include <vector>

void multiply(const __half* a, const __half* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns);

int main() {
  constexpr std::size_t n = 200;
  const std::vector<__half> ones(n * n, __float2half(1));
  const std::size_t bytes = ones.size() * sizeof(__half);
  __half* a = nullptr;
  __half* b = nullptr;
  float* c = nullptr;
  for (__half** buffer : {&a, &b}) {
    cudaMalloc(buffer, bytes);
    cudaMemcpy(*buffer, ones.data(), bytes, cudaMemcpyHostToDevice);
  }
  cudaMalloc(&c, n * n * sizeof(float));

  multiply(a, b, c, n, n, n);
  float last = 0;
  cudaMemcpy(&last, &c[n * n - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be %zu.\n", last, n);
  for (__half* buffer : {a, b}) cudaFree(buffer);
  cudaFree(c);
}
