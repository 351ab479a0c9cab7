// fails 00b: a wrong pixel
// says: Nothing writes
// Wrong: the grid is capped at 8,192 columns, and the kernel strides only down the rows.
#include <algorithm>
#include <cstddef>

struct Pixel {
  unsigned char red, green, blue;
};

__global__ void grey_kernel(const Pixel* __restrict__ image, unsigned char* __restrict__ grey,
                            int width, int height) {
  const uchar4 weights = make_uchar4(77, 150, 29, 0);
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < height; y += gridDim.y * blockDim.y) {
    if (const int x = blockIdx.x * blockDim.x + threadIdx.x; x < width) {
      const Pixel p = image[y * width + x];
      grey[y * width + x] = __dp4a(make_uchar4(p.red, p.green, p.blue, 0), weights, 0u) >> 8;
    }
  }
}

void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  const int w = static_cast<int>(width), h = static_cast<int>(height);
  const dim3 grid(std::min((w + 63) / 64, 128), std::min((h + 3) / 4, 256));
  grey_kernel<<<grid, dim3(64, 4)>>>(image, grey, w, h);
}
