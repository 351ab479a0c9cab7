// A whole program around argmax(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void argmax(const float* in, std::size_t n, std::size_t* out, unsigned long long* scratch);

int main() {
  constexpr std::size_t n = 1'000'003;
  std::vector<float> numbers(n, -8.0F);
  numbers[70'000] = numbers[600'000] = -2.5F;
  float* in = nullptr;
  std::size_t* out = nullptr;
  unsigned long long* scratch = nullptr;
  cudaMalloc(&in, n * sizeof *in);
  cudaMalloc(&out, sizeof *out);
  cudaMalloc(&scratch, (n / 16 + 4096) * sizeof *scratch);
  cudaMemcpy(in, numbers.data(), n * sizeof *in, cudaMemcpyHostToDevice);

  argmax(in, n, out, scratch);
  std::size_t index = 0;
  cudaMemcpy(&index, out, sizeof index, cudaMemcpyDeviceToHost);
  std::printf("The index is %zu, and should be 70000. The last error: %s\n", index,
              cudaGetErrorName(cudaGetLastError()));
  cudaFree(in);
  cudaFree(out);
  cudaFree(scratch);
}
