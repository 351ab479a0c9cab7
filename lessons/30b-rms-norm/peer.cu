// For ./lab bench. The challenge reads two matrices and writes two, and so do two copies.
#include <cuda_bf16.h>

#include <cstddef>

void copy(const __nv_bfloat16* in, __nv_bfloat16* residual, const __nv_bfloat16* /*weight*/,
          __nv_bfloat16* out, std::size_t rows, std::size_t columns, float /*epsilon*/) {
  const std::size_t bytes = rows * columns * sizeof *in;
  cudaMemcpyAsync(out, residual, bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpyAsync(residual, in, bytes, cudaMemcpyDeviceToDevice);
}
