// A whole program around keep_above(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void keep_above(const int* in, std::size_t n, int limit, int* out, unsigned* count,
                unsigned long long* scratch);

int main() {
  constexpr int n = 100'003;
  std::vector<int> values(n);
  for (int i = 0; i < n; ++i) values[i] = i % 2 == 1 ? i : -i;
  int* in = nullptr;
  int* out = nullptr;
  unsigned* count = nullptr;
  unsigned long long* scratch = nullptr;
  for (int** buffer : {&in, &out}) cudaMalloc(buffer, n * sizeof(int));
  cudaMalloc(&count, sizeof *count);
  cudaMalloc(&scratch, (n / 32 + 1024) * sizeof *scratch);
  cudaMemcpy(in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);

  keep_above(in, n, 0, out, count, scratch);
  unsigned kept = 0;
  int last = 0;
  cudaMemcpy(&kept, count, sizeof kept, cudaMemcpyDeviceToHost);
  cudaMemcpy(&last, &out[n / 2 - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("It keeps %u, and should keep %d.\n", kept, n / 2);
  std::printf("The last is %d, and should be %d.\n", last, n - 2);
  for (int* buffer : {in, out}) cudaFree(buffer);
  cudaFree(count);
  cudaFree(scratch);
}
