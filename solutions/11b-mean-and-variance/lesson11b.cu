// Challenge 11b, solved. Mean and variance in one pass.
#include <thrust/execution_policy.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <new>

// Doubles, because the variance is a small difference between two large numbers.
struct Sums {
  double values;
  double squares;
};

struct SumsOfOne {
  // The element becomes a double before it is squared: a float square has already lost too much.
  __host__ __device__ Sums operator()(double value) const { return {value, value * value}; }
};

struct AddSums {
  __host__ __device__ Sums operator()(Sums a, Sums b) const {
    return {a.values + b.values, a.squares + b.squares};
  }
};

// Keeps Thrust's working space for later calls, as in lesson 11.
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

// Finds the mean and the population variance of in[0..n), in one pass, with Thrust or CUB.
// in is device memory, n is from 1 to 2^30, and every value is within a million of 0.
// mean and variance point to host memory, and must hold the results on return.
// With m the mean of the squares, the mean may be off by 1e-5 * sqrt(m), and the variance by 0.1%
// plus 1e-10 * m. A second call with the same n must neither allocate nor free.
void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance) {
  static CachingAllocator allocator;
  const Sums sums = thrust::transform_reduce(thrust::cuda::par(allocator), in, in + n, SumsOfOne{},
                                             Sums{0, 0}, AddSums{});
  const double average = sums.values / n;
  *mean = average;
  // When all values are equal, rounding can leave the difference just below 0.
  *variance = std::max(sums.squares / n - average * average, 0.0);
}
