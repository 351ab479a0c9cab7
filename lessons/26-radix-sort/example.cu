// A whole program around radix_sort(), for ./lab debug, sanitize and profile.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

void radix_sort(const float* in, std::size_t n, float* out, unsigned* scratch);

int main() {
  constexpr std::size_t n = 50'003;
  constexpr std::size_t bytes = n * sizeof(float);
  std::vector<float> keys(n);
  for (std::size_t i = 0; i < n; ++i) keys[i] = std::sin(static_cast<float>(i));
  float* in = nullptr;
  float* out = nullptr;
  unsigned* scratch = nullptr;
  for (float** buffer : {&in, &out}) cudaMalloc(buffer, bytes);
  cudaMalloc(&scratch, (2 * n + 65'536) * sizeof *scratch);
  cudaMemcpy(in, keys.data(), bytes, cudaMemcpyHostToDevice);

  radix_sort(in, n, out, scratch);
  std::vector<float> found(n);
  cudaMemcpy(found.data(), out, bytes, cudaMemcpyDeviceToHost);
  std::sort(keys.begin(), keys.end());
  std::printf("The keys are %s.\n", found == keys ? "in order" : "not in order");
  for (float* buffer : {in, out}) cudaFree(buffer);
  cudaFree(scratch);
}
