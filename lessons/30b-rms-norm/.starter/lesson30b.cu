// Challenge 30b. RMS norm with a residual. Read README.md first, then run: ./lab check 30b
#include <cuda_bf16.h>

#include <cstddef>

// First residual = residual + in, rounded to bfloat16. Then, from those rounded sums,
// out = residual / sqrt(the mean of its row's squares + epsilon) * weight, worked out in floats and
// rounded once. The three matrices are rows x columns, stored row after row, and `weight` has a
// number for each column. All are device memory, aligned as cudaMalloc aligns, and `out` arrives
// uninitialised. rows is from 0 to 2^24 and columns from 1 to 2^14, as long as all fit on the card:
// a matrix may have over 2^32 elements. Every number arrives within a million of 0, and epsilon is
// from 1e-6 to 1.
void add_rms_norm(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* weight,
                  __nv_bfloat16* out, std::size_t rows, std::size_t columns, float epsilon) {
  // TODO: write a kernel above, and launch it here.
}
