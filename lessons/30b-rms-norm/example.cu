// A whole program around add_rms_norm(), for ./lab debug, sanitize and profile.
#include <cuda_bf16.h>

#include <cstdio>
#include <vector>

void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon);

__nv_bfloat16* filled_on_device(std::size_t n, float value) {
  const std::vector<__nv_bfloat16> numbers(n, __float2bfloat16(value));
  __nv_bfloat16* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof *buffer);
  cudaMemcpy(buffer, numbers.data(), n * sizeof *buffer, cudaMemcpyHostToDevice);
  return buffer;
}

float fetched(const __nv_bfloat16* from) {
  __nv_bfloat16 number{};
  cudaMemcpy(&number, from, sizeof number, cudaMemcpyDeviceToHost);
  return __bfloat162float(number);
}

int main() {
  constexpr std::size_t rows = 4;
  constexpr std::size_t columns = 1000;
  constexpr std::size_t n = rows * columns;
  __nv_bfloat16* in = filled_on_device(n, 2);
  __nv_bfloat16* residual = filled_on_device(n, 3);
  __nv_bfloat16* weight = filled_on_device(columns, 7);
  __nv_bfloat16* out = filled_on_device(n, 0);

  add_rms_norm(in, residual, weight, out, rows, columns, 1e-5F);
  std::printf("The last sum is %g and the last result %g. They should be 5 and 7.\n",
              fetched(&residual[n - 1]), fetched(&out[n - 1]));
  for (__nv_bfloat16* buffer : {in, residual, weight, out}) cudaFree(buffer);
}
