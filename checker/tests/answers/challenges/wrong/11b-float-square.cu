// fails 11b: a wrong statistic
// says: before squaring it
// Wrong: each square is rounded to a float before it is widened.
#include <cstddef>
#include <cub/device/device_reduce.cuh>

struct Sums {
  double values, squares;
};

struct ToSums {
  __host__ __device__ Sums operator()(float x) const { return {x, static_cast<double>(x * x)}; }
};

struct Add {
  __host__ __device__ Sums operator()(Sums a, Sums b) const {
    return {a.values + b.values, a.squares + b.squares};
  }
};

void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance) {
  static Sums* result = nullptr;
  static void* storage = nullptr;
  static std::size_t capacity = 0;
  if (!result) cudaMalloc(&result, sizeof(Sums));
  std::size_t bytes = 0;
  cub::DeviceReduce::TransformReduce(nullptr, bytes, in, result, n, Add{}, ToSums{}, Sums{0, 0});
  if (bytes > capacity) {
    cudaFree(storage);
    cudaMalloc(&storage, bytes);
    capacity = bytes;
  }
  cub::DeviceReduce::TransformReduce(storage, bytes, in, result, n, Add{}, ToSums{}, Sums{0, 0});
  Sums sums;
  cudaMemcpy(&sums, result, sizeof(Sums), cudaMemcpyDeviceToHost);
  const double average = sums.values / n;
  *mean = average;
  *variance = sums.squares / n - average * average;
}
