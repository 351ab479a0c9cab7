// A whole program around convolve(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <numeric>
#include <vector>

struct Filter;
void convolve(const float* in, float* out, std::size_t rows, std::size_t columns,
              const Filter& filter);

int main() {
  constexpr std::size_t rows = 100;
  constexpr std::size_t columns = 300;
  std::vector<float> pixels(rows * columns);
  std::iota(pixels.begin(), pixels.end(), 0.0F);
  const std::size_t bytes = pixels.size() * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  for (float** buffer : {&in, &out}) cudaMalloc(buffer, bytes);
  cudaMemcpy(in, pixels.data(), bytes, cudaMemcpyHostToDevice);

  Filter shift{};
  shift.weights[4][4] = 1;  // Each pixel takes the one that is two down and two to the right.
  convolve(in, out, rows, columns, shift);
  cudaMemcpy(pixels.data(), out, bytes, cudaMemcpyDeviceToHost);
  std::printf("The first pixel is %g, and should be %zu.\n", pixels[0], 2 * columns + 2);
  for (float* buffer : {in, out}) cudaFree(buffer);
}
