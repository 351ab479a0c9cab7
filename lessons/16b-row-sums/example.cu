// A whole program around row_sums(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void row_sums(const float* in, float* out, std::size_t rows, std::size_t columns);

int main() {
  constexpr std::size_t n = 300'000;
  const std::vector<float> ones(n, 1.0F);
  float* in = nullptr;
  float* out = nullptr;
  for (float** buffer : {&in, &out}) cudaMalloc(buffer, n * sizeof(float));
  cudaMemcpy(in, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  for (const std::size_t rows : {3, 500, 20'000}) {
    const std::size_t columns = n / rows;
    row_sums(in, out, rows, columns);
    float last = 0;
    cudaMemcpy(&last, out + rows - 1, sizeof last, cudaMemcpyDeviceToHost);
    std::printf("The last of %zu rows sums to %g, and should sum to %zu.\n", rows, last, columns);
  }
  for (float* buffer : {in, out}) cudaFree(buffer);
}
