// A whole program around multiply(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns);

float* filled_on_device(std::size_t n, float value) {
  const std::vector<float> values(n, value);
  float* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof(float));
  cudaMemcpy(buffer, values.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t rows = 70;
  constexpr std::size_t inner = 100;
  constexpr std::size_t columns = 90;
  float* a = filled_on_device(rows * inner, 0.5F);
  float* b = filled_on_device(inner * columns, 3);
  float* c = nullptr;
  cudaMalloc(&c, rows * columns * sizeof(float));

  multiply(a, b, c, rows, inner, columns);
  float last = 0;
  cudaMemcpy(&last, &c[rows * columns - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be %g.\n", last, inner * 0.5 * 3);
  for (float* buffer : {a, b, c}) cudaFree(buffer);
}
