// Challenge 16b. Sums each row of a matrix of any shape. Read README.md first.
#include <cstddef>

// Sets out[r] to the sum of row r of `in`, a matrix of finite floats stored row after row.
// rows and columns are each from 1 to 50 million, as long as the matrix fits on the card, so it may
// have more than 2^32 elements.
// Both pointers are device memory, aligned as cudaMalloc aligns. out arrives uninitialised.
void row_sums(const float* in, float* out, std::size_t rows, std::size_t columns) {
  // TODO
}
