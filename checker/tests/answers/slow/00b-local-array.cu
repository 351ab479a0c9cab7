// local-array
#include "slow.cuh"

constexpr int each = 8;

__global__ void convert(const Pixel* image, unsigned char* grey, std::size_t n, int channels) {
  for (int k = 0; k < each; ++k) {
    const std::size_t i = thread_number() + k * thread_count();
    if (i >= n) return;
    const int weights[16] = {77, 150, 29};  // HERE
    const auto* bytes = reinterpret_cast<const unsigned char*>(&image[i]);
    int sum = 0;
    for (int c = 0; c < (followed ? 3 : channels); ++c) sum += weights[c] * bytes[c];
    grey[i] = sum / 256;
  }
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  convert<<<width * height / 256 / each + 1, 256>>>(image, grey, width * height, 3);
}
