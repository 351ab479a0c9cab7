// A whole program around running_maximum(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <vector>

void running_maximum(const int* in, std::size_t n, int* out, unsigned long long* scratch);

int main() {
  constexpr std::size_t n = 100'003;
  std::vector<int> numbers(n, -50);
  numbers[1000] = -7;  // Every later tile must hear of this one.
  int* in = nullptr;
  int* out = nullptr;
  unsigned long long* scratch = nullptr;
  for (int** buffer : {&in, &out}) cudaMalloc(buffer, n * sizeof(int));
  cudaMalloc(&scratch, (n / 64 + 1024) * sizeof *scratch);
  cudaMemcpy(in, numbers.data(), n * sizeof(int), cudaMemcpyHostToDevice);

  running_maximum(in, n, out, scratch);
  int last = 0;
  cudaMemcpy(&last, &out[n - 1], sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last maximum is %d, and should be -7.\n", last);
  for (int* buffer : {in, out}) cudaFree(buffer);
  cudaFree(scratch);
}
