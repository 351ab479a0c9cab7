// Challenge 00b, solved. Turns a colour image grey.
#include <cstddef>

struct Pixel {
  unsigned char red, green, blue;
};

constexpr unsigned block_width = 32;
constexpr unsigned block_height = 8;

// Each thread converts one pixel.
__global__ void convert_pixels(const Pixel* image, unsigned char* grey, std::size_t width,
                               std::size_t height) {
  // x runs along a row, so that neighbouring threads use neighbouring bytes.
  const std::size_t column = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t row = std::size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  // Blocks may hang over the right edge, and over the bottom.
  if (column >= width || row >= height) return;

  const std::size_t i = row * width + column;
  const Pixel pixel = image[i];
  grey[i] = (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) / 256;
}

// Sets each byte of grey to (77 * red + 150 * green + 29 * blue) / 256 of its pixel, rounded down.
// Both images are in the GPU's memory, row after row, and grey arrives uninitialised.
// width and height are each from 1 to 20,000.
void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  const dim3 block(block_width, block_height);
  const dim3 grid((width + block_width - 1) / block_width,
                  (height + block_height - 1) / block_height);
  convert_pixels<<<grid, block>>>(image, grey, width, height);
}
