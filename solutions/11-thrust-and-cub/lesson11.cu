// Lesson 11. Sums floats with Thrust, and with CUB.
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cstddef>
#include <cub/device/device_reduce.cuh>
#include <map>
#include <new>

// Thrust gets its temporary storage from such an object, if it is given one.
// Blocks are kept until the program ends, when the driver takes everything back.
class CachingAllocator {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (const auto spare = spare_.extract(bytes)) return spare.mapped();
    char* block = nullptr;
    if (cudaMalloc(&block, bytes) != cudaSuccess) throw std::bad_alloc();
    return block;
  }

  void deallocate(char* block, std::size_t bytes) { spare_.emplace(bytes, block); }

 private:
  std::multimap<std::size_t, char*> spare_;  // By size.
};

// Both return the sum of in[0..n), which is in the GPU's memory. n is from 0 to 2^30.
// A second call with the same n must neither allocate nor free.
float sum_with_thrust(const float* in, std::size_t n) {
  static CachingAllocator allocator;
  // The initial value's type is the type of the sum.
  return thrust::reduce(thrust::cuda::par(allocator), in, in + n, 0.0F);
}

float sum_with_cub(const float* in, std::size_t n) {
  static float* sum = nullptr;
  static void* storage = nullptr;
  static std::size_t capacity = 0;
  if (!sum) cudaMalloc(&sum, sizeof *sum);

  // Given no storage, CUB does no work: it only says how much it needs, which depends on n.
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, in, sum, n);
  if (bytes > capacity) {
    cudaFree(storage);
    cudaMalloc(&storage, bytes);
    capacity = bytes;
  }
  cub::DeviceReduce::Sum(storage, bytes, in, sum, n);

  float result = 0;
  cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}
