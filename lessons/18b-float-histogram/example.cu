// A whole program around histogram(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <numeric>
#include <vector>

void histogram(const float* in, std::size_t n, float low, float scale, unsigned* bins,
               unsigned bin_count);

int main() {
  constexpr std::size_t n = 20'000;
  constexpr unsigned bin_count = 1000;
  std::vector<float> numbers(n);  // -99.5, -98.5, and so on.
  std::iota(numbers.begin(), numbers.end(), -99.5F);
  float* in = nullptr;
  unsigned* bins = nullptr;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&bins, bin_count * sizeof(unsigned));
  cudaMemcpy(in, numbers.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  histogram(in, n, -8, 1.0F / 16, bins, bin_count);  // Each bin is 16 wide.
  unsigned first = 0;
  cudaMemcpy(&first, bins, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("The first bin holds %u, and should hold 16.\n", first);
  cudaFree(in);
  cudaFree(bins);
}
