// A whole program around mean_and_variance(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance);

int main() {
  constexpr std::size_t n = 100'000;
  std::vector<float> readings(n);
  for (std::size_t i = 0; i < n; ++i) readings[i] = i % 2 == 0 ? 9'999.0F : 10'001.0F;
  float* in = nullptr;
  cudaMalloc(&in, n * sizeof(float));
  cudaMemcpy(in, readings.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  for (const char* call : {"first", "second"}) {
    float mean = 0;
    float variance = 0;
    mean_and_variance(in, n, &mean, &variance);
    std::printf("The %s call gives %g and %g, and should give 10000 and 1.\n", call, mean,
                variance);
  }
  cudaFree(in);
}
