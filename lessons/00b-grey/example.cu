// A whole program around to_grey(), for ./lab debug, sanitize and profile.
// It is compiled after your file, which defines Pixel.
#include <cstdio>
#include <vector>

int main() {
  constexpr std::size_t width = 100;
  constexpr std::size_t height = 30;
  constexpr std::size_t n = width * height;
  const std::vector<Pixel> orange(n, {255, 128, 0});
  Pixel* image = nullptr;
  unsigned char* grey = nullptr;
  cudaMalloc(&image, n * sizeof(Pixel));
  cudaMalloc(&grey, n);
  cudaMemcpy(image, orange.data(), n * sizeof(Pixel), cudaMemcpyHostToDevice);

  to_grey(image, grey, width, height);
  unsigned char last = 0;
  cudaMemcpy(&last, grey + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("The last pixel is %d, and should be 151. The last error: %s\n", last,
              cudaGetErrorName(cudaGetLastError()));
  cudaFree(image);
  cudaFree(grey);
}
