// fails 11: no kernel is launched
// says: Call cub::DeviceReduce::Sum twice
// Wrong: CUB is asked how much storage it needs, and is never given any.
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cstddef>
#include <cub/device/device_reduce.cuh>

float sum_with_thrust(const float* in, std::size_t n) {
  return thrust::reduce(thrust::device, in, in + n, 0.0F);
}

float sum_with_cub(const float* in, std::size_t n) {
  float* sum = nullptr;
  cudaMalloc(&sum, sizeof *sum);
  cudaMemset(sum, 0, sizeof *sum);
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, in, sum, n);
  float result = 0;
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(sum);
  return result;
}
