// A whole program around layer(), for ./lab debug, sanitize and profile.
#include <cuda_bf16.h>

#include <cmath>
#include <cstdio>
#include <vector>

void layer(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
           __nv_bfloat16* c, std::size_t rows, std::size_t inner, std::size_t columns);

__nv_bfloat16* filled_on_device(std::size_t n, float value) {
  const std::vector<__nv_bfloat16> values(n, __float2bfloat16(value));
  __nv_bfloat16* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof *buffer);
  cudaMemcpy(buffer, values.data(), n * sizeof *buffer, cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t n = 200;
  __nv_bfloat16* a = filled_on_device(n * n, 1);
  __nv_bfloat16* b = filled_on_device(n * n, 0.5F);
  __nv_bfloat16* bias = filled_on_device(n, -99);
  __nv_bfloat16* c = filled_on_device(n * n, 0);

  layer(a, b, bias, c, n, n, n);
  __nv_bfloat16 last{};
  cudaMemcpy(&last, &c[n * n - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %.2f, and should be %.2f.\n", __bfloat162float(last),
              1 / (1 + std::exp(-1.0)));
  for (__nv_bfloat16* buffer : {a, b, bias, c}) cudaFree(buffer);
}
