// Challenge 33b. A fused product. Read README.md first, then run: ./lab check 33b
#include <cuda_bf16.h>

#include <cstddef>

// c = silu(a x transpose(b) + bias), where a is rows x inner, b is columns x inner, and bias has a
// number for each column of c. silu(x) is x / (1 + exp(-x)). Each element is worked out in floats,
// and rounded once, to the nearest. All are device memory, aligned as cudaMalloc aligns, and stored
// row after row. c arrives uninitialised.
// rows is from 1 to a million. columns is from 8 to a million and inner from 8 to 65,536, and both
// are multiples of 8. No matrix has over 2 billion elements, and every number is finite.
void layer(const __nv_bfloat16* a, const __nv_bfloat16* b, const __nv_bfloat16* bias,
           __nv_bfloat16* c, std::size_t rows, std::size_t inner, std::size_t columns) {
  // TODO: write a kernel above, and launch it here.
}
