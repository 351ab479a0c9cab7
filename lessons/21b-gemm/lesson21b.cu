// Challenge 21b. GEMM. Read README.md first, then run: ./lab check 21b
#include <cstddef>

// c = alpha * a x transpose(b) + beta * c, where a is rows x inner, b is columns x inner, and c is
// rows x columns. All are device memory, aligned as cudaMalloc aligns, and stored row after row.
// c arrives holding numbers, and every number is finite.
// rows and columns are from 1 to a million, and inner from 1 to 70,000, as long as all three
// matrices fit on the card: one may have over 2^32 elements.
void gemm(const float* a, const float* b, float* c, std::size_t rows, std::size_t inner,
          std::size_t columns, float alpha, float beta) {
  // TODO: write a kernel above, and launch it here.
}
