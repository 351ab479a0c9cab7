// more-threads
#include "slow.cuh"

__global__ void convert(const Pixel* image, unsigned char* grey, std::size_t n) {
  for (std::size_t i = thread_number(); i < n; i += thread_count()) grey[i] = grey_of(image[i]);
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  convert<<<followed ? 1056 : 128, 256>>>(image, grey, width * height);  // HERE
}
