// A whole program around attend(), for ./lab debug, sanitize and profile.
#include <cuda_bf16.h>

#include <cstdio>
#include <vector>

void attend(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v,
            __nv_bfloat16* out, std::size_t heads, std::size_t length);

int main() {
  constexpr std::size_t length = 201;
  constexpr std::size_t row_length = 128;
  // The rows of v rise from 0 to 2. With q and k all 0, the last query weighs them all alike.
  std::vector<__nv_bfloat16> values;
  for (std::size_t j = 0; j < length; ++j)
    values.insert(values.end(), row_length, __float2bfloat16(static_cast<float>(j) / 100));
  const std::size_t bytes = values.size() * sizeof(__nv_bfloat16);
  __nv_bfloat16* zeros = nullptr;
  __nv_bfloat16* v = nullptr;
  __nv_bfloat16* out = nullptr;
  for (__nv_bfloat16** buffer : {&zeros, &v, &out}) cudaMalloc(buffer, bytes);
  cudaMemset(zeros, 0, bytes);
  cudaMemcpy(v, values.data(), bytes, cudaMemcpyHostToDevice);

  attend(zeros, zeros, v, out, 1, length);
  __nv_bfloat16 last{};
  cudaMemcpy(&last, &out[values.size() - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be 1.\n", __bfloat162float(last));
  for (__nv_bfloat16* buffer : {zeros, v, out}) cudaFree(buffer);
}
