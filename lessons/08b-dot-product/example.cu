// A whole program around dot(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void dot(const float* a, const float* b, std::size_t n, float* out, float* scratch);

int main() {
  constexpr std::size_t n = 300'003;
  constexpr std::size_t bytes = n * sizeof(float);
  const std::vector<float> halves(n, 0.5F);
  const std::vector<float> fours(n, 4.0F);
  float* a = nullptr;
  float* b = nullptr;
  float* out = nullptr;
  float* scratch = nullptr;
  for (float** buffer : {&a, &b}) cudaMalloc(buffer, bytes);
  cudaMalloc(&out, sizeof(float));
  cudaMalloc(&scratch, (n / 16 + 4096) * sizeof(float));
  cudaMemcpy(a, halves.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, fours.data(), bytes, cudaMemcpyHostToDevice);

  dot(a, b, n, out, scratch);
  float product = 0;
  cudaMemcpy(&product, out, sizeof product, cudaMemcpyDeviceToHost);
  std::printf("The dot product is %g, and should be %zu. The last error: %s\n", product, 2 * n,
              cudaGetErrorName(cudaGetLastError()));
  for (float* buffer : {a, b, out, scratch}) cudaFree(buffer);
}
