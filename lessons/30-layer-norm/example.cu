// A whole program around layer_norm(), for ./lab debug, sanitize and profile.
#include <cuda_bf16.h>

#include <cstdio>
#include <vector>

void layer_norm(const __nv_bfloat16* in, const __nv_bfloat16* weight, const __nv_bfloat16* bias,
                __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon);

// Every tenth number is `tenth`, and the others are `usual`.
__nv_bfloat16* filled_on_device(std::size_t n, float usual, float tenth) {
  std::vector<__nv_bfloat16> numbers(n);
  for (std::size_t i = 0; i < n; ++i) numbers[i] = __float2bfloat16(i % 10 == 9 ? tenth : usual);
  __nv_bfloat16* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof *buffer);
  cudaMemcpy(buffer, numbers.data(), n * sizeof *buffer, cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t rows = 4;
  constexpr std::size_t columns = 1000;
  __nv_bfloat16* in = filled_on_device(rows * columns, 1000, 1004);  // Its variance is 1.44.
  __nv_bfloat16* weight = filled_on_device(columns, 2, 2);
  __nv_bfloat16* bias = filled_on_device(columns, 1, 1);
  __nv_bfloat16* out = filled_on_device(rows * columns, 0, 0);

  layer_norm(in, weight, bias, out, rows, columns, 1e-5F);
  __nv_bfloat16 last{};
  cudaMemcpy(&last, &out[rows * columns - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be 7.\n", __bfloat162float(last));
  for (__nv_bfloat16* buffer : {in, weight, bias, out}) cudaFree(buffer);
}
