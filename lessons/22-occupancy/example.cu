// A whole program around stack(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <numeric>
#include <vector>

void stack(const int* frames, const unsigned char* dead, int* out, std::size_t count,
           std::size_t pixels);

int main() {
  constexpr std::size_t count = 5;
  constexpr std::size_t pixels = 1000;
  std::vector<int> readings(count * pixels);
  std::iota(readings.begin(), readings.end(), 0);
  std::vector<unsigned char> flags(pixels);
  flags[7] = 1;
  int* frames = nullptr;
  unsigned char* dead = nullptr;
  int* out = nullptr;
  cudaMalloc(&frames, readings.size() * sizeof(int));
  cudaMalloc(&dead, pixels);
  cudaMalloc(&out, pixels * sizeof(int));
  cudaMemcpy(frames, readings.data(), readings.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(dead, flags.data(), pixels, cudaMemcpyHostToDevice);

  stack(frames, dead, out, count, pixels);
  int sum = 0;
  cudaMemcpy(&sum, &out[7], sizeof sum, cudaMemcpyDeviceToHost);
  std::printf("Pixel 7 is dead. Its sum is %d, and should be 1006 + 2006 + 3006 = 6018.\n", sum);
  cudaFree(frames);
  cudaFree(dead);
  cudaFree(out);
}
