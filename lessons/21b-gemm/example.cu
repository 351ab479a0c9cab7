// A whole program around gemm(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta);

float* filled_on_device(std::size_t n, float value) {
  const std::vector<float> values(n, value);
  float* buffer = nullptr;
  cudaMalloc(&buffer, n * sizeof(float));
  cudaMemcpy(buffer, values.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t rows = 150;
  constexpr std::size_t inner = 100;
  constexpr std::size_t columns = 200;
  constexpr float alpha = 0.5F;
  constexpr float beta = -2;
  float* a = filled_on_device(rows * inner, 1);
  float* b = filled_on_device(columns * inner, 3);
  float* c = filled_on_device(rows * columns, 4);

  gemm(a, b, c, rows, inner, columns, alpha, beta);
  float last = 0;
  cudaMemcpy(&last, &c[rows * columns - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last element is %g, and should be %g.\n", last, alpha * inner * 3 + beta * 4);
  for (float* buffer : {a, b, c}) cudaFree(buffer);
}
