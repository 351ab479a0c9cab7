// Experienced: Thrust with a pool allocator, and Chan's method in a 16-byte struct.
#include <thrust/execution_policy.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/system/cuda/memory_resource.h>
#include <thrust/transform_reduce.h>

#include <cstddef>

struct Moments {
  double mean;
  float count, distances;
};

struct Single {
  __host__ __device__ Moments operator()(float x) const { return {x, 1, 0}; }
};

struct Merge {
  __host__ __device__ Moments operator()(const Moments& a, const Moments& b) const {
    const float count = a.count + b.count;
    if (count == 0) return a;
    const double delta = b.mean - a.mean, share = b.count / count;
    const float between = static_cast<float>(delta * delta * a.count * share);
    return {a.mean + delta * share, count, a.distances + b.distances + between};
  }
};

void mean_and_variance(const float* in, std::size_t n, float* mean, float* variance) {
  using Pool = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::cuda::memory_resource,
                                                                 thrust::mr::new_delete_resource>;
  static Pool* pool = new Pool;  // Never destroyed: CUDA may shut down first.
  thrust::mr::allocator<char, Pool> allocator(pool);
  const Moments all = thrust::transform_reduce(thrust::cuda::par(allocator), in, in + n, Single{},
                                               Moments{}, Merge{});
  *mean = static_cast<float>(all.mean);
  *variance = all.distances / n;
}
