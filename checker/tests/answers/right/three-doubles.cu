// passes 11b
// For so large an accumulator, CUB's PTX has a load that is wider than its alignment.
#include <cstddef>
#include <cub/device/device_reduce.cuh>

struct Moments {
  double count, mean, distances;
};

struct Single {
  __host__ __device__ Moments operator()(float x) const { return {1, x, 0}; }
};

struct Merge {
  __host__ __device__ Moments operator()(const Moments& a, const Moments& b) const {
    const double count = a.count + b.count;
    if (count == 0) return a;
    const double delta = b.mean - a.mean, share = b.count / count;
    return {count, a.mean + delta * share,
            a.distances + b.distances + delta * delta * a.count * share};
  }
};

void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance) {
  static Moments* result = nullptr;
  static void* storage = nullptr;
  static std::size_t capacity = 0;
  if (!result) cudaMalloc(&result, sizeof(Moments));
  std::size_t bytes = 0;
  cub::DeviceReduce::TransformReduce(nullptr, bytes, in, result, n, Merge{}, Single{}, Moments{});
  if (bytes > capacity) {
    cudaFree(storage);
    cudaMalloc(&storage, bytes);
    capacity = bytes;
  }
  cub::DeviceReduce::TransformReduce(storage, bytes, in, result, n, Merge{}, Single{}, Moments{});
  Moments all;
  cudaMemcpy(&all, result, sizeof(Moments), cudaMemcpyDeviceToHost);
  *mean = all.mean;
  *variance = all.distances / n;
}
