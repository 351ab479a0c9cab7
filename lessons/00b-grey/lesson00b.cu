// Challenge 00b. Turns a colour image grey. Read README.md first.
#include <cstddef>

struct Pixel {
  unsigned char red, green, blue;
};

// Sets each byte of grey to (77 * red + 150 * green + 29 * blue) / 256 of its pixel, rounded down.
// Both images are in the GPU's memory, row after row, and grey arrives uninitialised.
// width and height are each from 1 to 20,000.
void to_grey(const Pixel* image, unsigned char* grey, std::size_t width, std::size_t height) {
  // TODO
}
