// Plain: one thread for each pixel, in blocks of 16 by 16.
#include <cstddef>

struct Pixel {
  unsigned char red, green, blue;
};

__global__ void grey_kernel(const Pixel* image, unsigned char* grey, std::size_t width,
                            std::size_t height) {
  const std::size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  const Pixel p = image[row * width + column];
  grey[row * width + column] = (77 * p.red + 150 * p.green + 29 * p.blue) / 256;
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  const dim3 block(16, 16);
  const dim3 grid((width + 15) / 16, (height + 15) / 16);
  grey_kernel<<<grid, block>>>(image, grey, width, height);
}
