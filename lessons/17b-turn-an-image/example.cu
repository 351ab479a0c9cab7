// A whole program around turn_clockwise(), for ./lab debug, sanitize and profile.
#include <cstdio>
#include <numeric>
#include <vector>

void turn_clockwise(const unsigned* in, unsigned* out, std::size_t height, std::size_t width);

int main() {
  constexpr std::size_t height = 300;
  constexpr std::size_t width = 500;
  std::vector<unsigned> pixels(height * width);
  std::iota(pixels.begin(), pixels.end(), 0U);
  const std::size_t bytes = pixels.size() * sizeof(unsigned);
  unsigned* in = nullptr;
  unsigned* out = nullptr;
  for (unsigned** buffer : {&in, &out}) cudaMalloc(buffer, bytes);
  cudaMemcpy(in, pixels.data(), bytes, cudaMemcpyHostToDevice);

  turn_clockwise(in, out, height, width);
  cudaMemcpy(pixels.data(), out, bytes, cudaMemcpyDeviceToHost);
  std::printf("The top left pixel is %u, and should be %zu.\n", pixels[0], (height - 1) * width);
  for (unsigned* buffer : {in, out}) cudaFree(buffer);
}
