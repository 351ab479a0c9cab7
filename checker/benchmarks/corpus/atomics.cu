// Kernels whose threads combine their results with atomics.
#include "corpus.cuh"

template <class T>
Case::Step clear(T* buffer, std::size_t count) {
  return fill_bytes(buffer, count * sizeof(T));
}

template <class T>
__global__ void sum_by_atomics(const T* in, T* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

CASE(atomic_float_on_one_address) {
  constexpr int n = 100'000;
  const float* in = c.floats(n);
  float* total = c.zeros<float>(1);
  c.cold([=] { sum_by_atomics<<<(n + 255) / 256, 256>>>(in, total, n); }, clear(total, 1));
}

CASE(atomic_int_on_one_address) {
  constexpr int n = 2'000'000;
  const int* in = c.array(n, [](std::size_t i) { return static_cast<int>(scramble(i) % 100); });
  int* total = c.zeros<int>(1);
  c.cold([=] { sum_by_atomics<<<(n + 511) / 512, 512>>>(in, total, n); }, clear(total, 1));
}

CASE(atomic_double_on_one_address_warm) {
  constexpr int n = 40'000;
  const double* in = c.array(n, [](std::size_t i) { return static_cast<double>(fraction(i)); });
  double* total = c.zeros<double>(1);
  c.warm([=] { sum_by_atomics<<<(n + 127) / 128, 128>>>(in, total, n); }, clear(total, 1));
}

__global__ void sum_by_blocks(const float* in, float* total, int n) {
  __shared__ float partial[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

CASE(atomic_per_block) {
  constexpr int n = 3'000'000;
  const float* in = c.floats(n);
  float* total = c.zeros<float>(1);
  c.cold([=] { sum_by_blocks<<<(n + 127) / 128, 128>>>(in, total, n); }, clear(total, 1));
}

unsigned char any_byte(std::size_t i) { return scramble(i); }

// As in a photograph that is mostly black.
unsigned char dark_byte(std::size_t i) { return scramble(i) % 10 < 7 ? 0 : scramble(i) >> 24; }

__global__ void histogram_global(const unsigned char* in, unsigned* bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

CASE(histogram_global_uniform) {
  constexpr int n = 1'000'000;
  const unsigned char* in = c.array(n, any_byte);
  unsigned* bins = c.zeros<unsigned>(256);
  c.cold([=] { histogram_global<<<(n + 255) / 256, 256>>>(in, bins, n); }, clear(bins, 256));
}

CASE(histogram_global_skewed_warm) {
  constexpr int n = 640 * 480;
  const unsigned char* in = c.array(n, dark_byte);
  unsigned* bins = c.zeros<unsigned>(256);
  c.warm([=] { histogram_global<<<n / 1024, 1024>>>(in, bins, n); }, clear(bins, 256));
}

__global__ void histogram_private(const unsigned char* in, unsigned* bins, int n) {
  __shared__ unsigned mine[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) mine[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&mine[in[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], mine[bin]);
}

CASE(histogram_shared_uniform) {
  constexpr int n = 12'000'000;
  const unsigned char* in = c.array(n, any_byte);
  unsigned* bins = c.zeros<unsigned>(256);
  c.cold([=] { histogram_private<<<528, 512>>>(in, bins, n); }, clear(bins, 256));
}

__global__ void histogram_weighted(const unsigned char* in, const float* weight, float* bins,
                                   int n) {
  __shared__ float mine[256];
  mine[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&mine[in[i]], weight[i]);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}

CASE(histogram_shared_weighted_skewed) {
  constexpr int n = 1'500'000;
  const unsigned char* in = c.array(n, dark_byte);
  const float* weight = c.floats(n);
  float* bins = c.zeros<float>(256);
  c.cold([=] { histogram_weighted<<<300, 256>>>(in, weight, bins, n); }, clear(bins, 256));
}

__global__ void scatter_add(const float* in, const int* index, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&out[index[i]], in[i]);
}

CASE(scatter_add_into_8_mb) {
  constexpr int n = 3'000'000;
  constexpr int size = 2'000'000;
  const float* in = c.floats(n);
  const int* index = c.array(n, [](std::size_t i) { return static_cast<int>(scramble(i) % size); });
  float* out = c.zeros<float>(size);
  c.cold([=] { scatter_add<<<(n + 383) / 384, 384>>>(in, index, out, n); }, clear(out, size));
}

__global__ void compact(const float* in, float* out, int* count, float limit, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] < limit) out[atomicAdd(count, 1)] = in[i];
}

CASE(compact_by_counter) {
  constexpr int n = 4'000'000;
  const float* in = c.floats(n);
  float* out = c.zeros<float>(n);
  int* count = c.zeros<int>(1);
  c.cold([=] { compact<<<n / 256, 256>>>(in, out, count, 0.3F, n); }, clear(count, 1));
}

__global__ void segment_max(const unsigned* in, const int* segment, unsigned* largest, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(&largest[segment[i]], in[i]);
}

CASE(atomic_max_of_sorted_segments) {
  constexpr int n = 2'400'000;
  const unsigned* in = c.array(n, scramble);
  const int* segment = c.array(n, [](std::size_t i) { return static_cast<int>(i / 24); });
  unsigned* largest = c.zeros<unsigned>(n / 24);
  c.cold([=] { segment_max<<<n / 192, 192>>>(in, segment, largest, n); }, clear(largest, n / 24));
}

__global__ void add_by_swaps(const float* in, unsigned* sums, int groups, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned* sum = &sums[scramble(i) % groups];
  const float x = in[i];
  unsigned expected = 0;
  // Each failure is another thread's success, so n tries are enough.
  for (int tries = 0; tries < n; ++tries) {
    const unsigned seen = atomicCAS(sum, expected, __float_as_uint(__uint_as_float(expected) + x));
    if (seen == expected) break;
    expected = seen;
  }
}

CASE(compare_and_swap_loop_warm) {
  constexpr int n = 50'000;
  constexpr int groups = 2000;
  const float* in = c.floats(n);
  unsigned* sums = c.zeros<unsigned>(groups);
  c.warm([=] { add_by_swaps<<<(n + 127) / 128, 128>>>(in, sums, groups, n); }, clear(sums, groups));
}

__global__ void accumulate_clusters(const float* points, const int* label, float* sums, int* counts,
                                    int dimensions, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int cluster = label[i];
  for (int d = 0; d < dimensions; ++d)
    atomicAdd(&sums[cluster * dimensions + d], points[i * dimensions + d]);
  atomicAdd(&counts[cluster], 1);
}

CASE(k_means_accumulate) {
  constexpr int n = 100'000;
  constexpr int dimensions = 8;
  constexpr int k = 100;
  const float* points = c.floats(n * dimensions);
  const int* label = c.array(n, [](std::size_t i) { return static_cast<int>(scramble(i) % k); });
  float* sums = c.zeros<float>(k * dimensions);
  int* counts = c.zeros<int>(k);
  c.cold(
      [=] {
        accumulate_clusters<<<(n + 255) / 256, 256>>>(points, label, sums, counts, dimensions, n);
      },
      [=] {
        clear(sums, k * dimensions)();
        clear(counts, k)();
      });
}
