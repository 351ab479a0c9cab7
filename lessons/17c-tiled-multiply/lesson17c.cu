// Challenge 17c. Tiled multiply. Read README.md first, then run: ./lab check 17c
#include <cstddef>

// c = a x b, where a is rows x inner, b is inner x columns, and c is rows x columns. All are device
// memory, aligned as cudaMalloc aligns, and stored row after row. c arrives uninitialised.
// rows and columns are from 1 to a million, and inner from 1 to 70,000, as long as all three
// matrices fit on the card: one may have over 2^32 elements. Every number is finite.
void multiply(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  // TODO: write a kernel above, and launch it here.
}
