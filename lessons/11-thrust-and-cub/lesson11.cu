// Lesson 11. Sums floats with Thrust, and with CUB. Read README.md first.
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cstddef>
#include <cub/device/device_reduce.cuh>

// Thrust gets its temporary storage from such an object, if it is given one.
// TODO: keep the blocks that come back, and hand them out again.
class CachingAllocator {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    char* block = nullptr;
    cudaMalloc(&block, bytes);
    return block;
  }

  void deallocate(char* block, std::size_t /*bytes*/) { cudaFree(block); }
};

// Both return the sum of in[0..n), which is in the GPU's memory. n is from 0 to 2^30.
// A second call with the same n must neither allocate nor free.
float sum_with_thrust(const float* in, std::size_t n) {
  // TODO: in which type does this add? And thrust::cuda::par(allocator) would use the class above.
  return thrust::reduce(thrust::device, in, in + n, 0);
}

float sum_with_cub(const float* in, std::size_t n) {
  // TODO: both buffers could outlive the call.
  float* sum = nullptr;
  cudaMalloc(&sum, sizeof *sum);

  // Given no storage, CUB does no work: it only says how much it needs.
  void* storage = nullptr;
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, in, sum, n);
  cudaMalloc(&storage, bytes);
  cub::DeviceReduce::Sum(storage, bytes, in, sum, n);

  float result = 0;
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(storage);
  cudaFree(sum);
  return result;
}
