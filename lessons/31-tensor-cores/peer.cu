// cuBLAS as an answer to the lesson, for ./lab bench.
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <cstddef>

void multiply(const __half* a, const __half* b, float* c, std::size_t rows, std::size_t inner,
              std::size_t columns) {
  static cublasHandle_t handle = nullptr;  // Made in the first call, which is not timed.
  if (handle == nullptr) cublasCreate(&handle);
  const float one = 1;
  const float zero = 0;
  const auto m = static_cast<int>(rows);
  const auto k = static_cast<int>(inner);
  const auto n = static_cast<int>(columns);
  // cuBLAS stores column after column, so it is asked for b x transpose(a).
  cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16F, k, a, CUDA_R_16F, k,
               &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
