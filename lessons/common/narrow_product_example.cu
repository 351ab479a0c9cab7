// A whole program around multiply(), for ./lab debug, sanitize and profile.
#include <cuda_bf16.h>

#include <cstdio>
#include <vector>

void multiply(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* c, std::size_t rows,
              std::size_t inner, std::size_t columns);

int main() {
  constexpr std::size_t n = 200;
  const std::vector<__nv_bfloat16> ones(n * n, __float2bfloat16(1));
  const std::size_t bytes = ones.size() * sizeof(__nv_bfloat16);
  __nv_bfloat16* a = nullptr;
  __nv_bfloat16* b = nullptr;
  __nv_bfloat16* c = nullptr;
  for (__nv_bfloat16** buffer : {&a, &b, &c}) cudaMalloc(buffer, bytes);
  for (__nv_bfloat16* buffer : {a, b})
    cudaMemcpy(buffer, ones.data(), bytes, cudaMemcpyHostToDevice);

  multiply(a, b, c, n, n, n);
  __nv_bfloat16 last{};
  cudaMemcpy(&last, &c[n * n - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be %zu.\n", __bfloat162float(last), n);
  for (__nv_bfloat16* buffer : {a, b, c}) cudaFree(buffer);
}
