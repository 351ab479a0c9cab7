// Experienced: a capped grid of 64 by 4 blocks that strides both ways, with __dp4a for the weights.
#include <algorithm>
#include <cstddef>

struct Pixel {
  unsigned char red, green, blue;
};

__global__ void grey_kernel(const Pixel* __restrict__ image, unsigned char* __restrict__ grey,
                            int width, int height) {
  const uchar4 weights = make_uchar4(77, 150, 29, 0);
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) {
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x) {
      const Pixel p = image[y * width + x];
      grey[y * width + x] = __dp4a(make_uchar4(p.red, p.green, p.blue, 0), weights, 0u) >> 8;
    }
  }
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  const int w = static_cast<int>(width), h = static_cast<int>(height);
  const dim3 grid(std::min((w + 63) / 64, 32), std::min((h + 3) / 4, 256));
  grey_kernel<<<grid, dim3(64, 4)>>>(image, grey, w, h);
}
