// For ./lab bench. A layer norm must read and write the same bytes as a copy, and so cannot beat
// one by much.
#include <cuda_bf16.h>

#include <cstddef>

void copy(const __nv_bfloat16* in, const __nv_bfloat16* /*weight*/, const __nv_bfloat16* /*bias*/,
          __nv_bfloat16* out, std::size_t rows, std::size_t columns, float /*epsilon*/) {
  cudaMemcpyAsync(out, in, rows * columns * sizeof *in, cudaMemcpyDeviceToDevice);
}
