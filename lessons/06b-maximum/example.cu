// A whole program around maximum(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void maximum(const float* in, std::size_t n, unsigned threads, float* out, float* scratch);

int main() {
  constexpr std::size_t n = 100'003;
  std::vector<float> numbers(n, -8.0F);
  numbers[n / 3] = -2.5F;
  float* in = nullptr;
  float* out = nullptr;
  float* scratch = nullptr;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, sizeof(float));
  cudaMalloc(&scratch, (n / 16 + 4096) * sizeof(float));
  cudaMemcpy(in, numbers.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  maximum(in, n, 128, out, scratch);
  float largest = 0;
  cudaMemcpy(&largest, out, sizeof largest, cudaMemcpyDeviceToHost);
  std::printf("The maximum is %g, and should be -2.5. The last error: %s\n", largest,
              cudaGetErrorName(cudaGetLastError()));
  for (float* buffer : {in, out, scratch}) cudaFree(buffer);
}
