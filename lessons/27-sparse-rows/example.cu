// A whole program around multiply_sparse(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void multiply_sparse(const int* starts, const int* columns, const float* values, std::size_t rows,
                     std::size_t entries, const float* x, float* y, int* scratch);

template <class T>
T* on_device(const std::vector<T>& values) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, values.size() * sizeof(T));
  cudaMemcpy(buffer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return buffer;
}

int main() {
  constexpr std::size_t rows = 4;
  constexpr std::size_t entries = 6;
  int* starts = on_device<int>({0, 2, 2, 5, 6});
  int* columns = on_device<int>({0, 2, 0, 1, 3, 2});
  float* values = on_device<float>({5, 1, 2, 7, 3, 4});
  float* x = on_device<float>({1, 2, 3, 4});
  float* y = nullptr;
  int* scratch = nullptr;
  cudaMalloc(&y, rows * sizeof(float));
  cudaMalloc(&scratch, ((rows + entries) / 8 + 4096) * sizeof(int));

  multiply_sparse(starts, columns, values, rows, entries, x, y, scratch);
  std::vector<float> sums(rows);
  cudaMemcpy(sums.data(), y, rows * sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("y is");
  for (const float sum : sums) std::printf(" %g", sum);
  std::printf(", and should be 8 0 28 12.\n");
  for (int* buffer : {starts, columns, scratch}) cudaFree(buffer);
  for (float* buffer : {values, x, y}) cudaFree(buffer);
}
