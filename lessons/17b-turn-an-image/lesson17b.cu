// Challenge 17b. Turn an image. Read README.md first, then run: ./lab check 17b
#include <cstddef>

// Writes `in`, turned clockwise by 90 degrees, to `out`: the top row becomes the rightmost column.
// `in` is `height` rows of `width` pixels. `out` is `width` rows of `height`, and arrives
// uninitialised. Both are device memory, aligned as cudaMalloc aligns, and stored row after row.
// Each side is from 1 to a million, as long as both fit on the card: there may be over 2^32 pixels.
void turn_clockwise(const unsigned* in, unsigned* out, std::size_t height, std::size_t width) {
  // TODO: write a kernel above, and launch it here.
}
