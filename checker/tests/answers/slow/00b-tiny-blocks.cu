// larger-blocks
#include "slow.cuh"

__global__ void convert(const Pixel* image, unsigned char* grey, std::size_t n) {
  if (thread_number() < n) grey[thread_number()] = grey_of(image[thread_number()]);
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  constexpr unsigned threads = followed ? 256 : 32;
  convert<<<width * height / threads + 1, threads>>>(image, grey, width * height);  // HERE
}
