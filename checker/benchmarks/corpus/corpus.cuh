// What the kernels that the estimate is measured on have in common. Each file is a program:
//   PROGRAM              lists its cases
//   PROGRAM RUNS NAME... prints each case's name and its median time in µs, by CUDA events
// Under `./lab run`, events read the simulated clock, so the same program prints the estimates.
#pragma once

#include <cuda_profiler_api.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

inline void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

__host__ __device__ inline std::uint32_t scramble(std::uint64_t i) {
  i = (i + 1) * 0x9E3779B97F4A7C15;
  i = (i ^ i >> 31) * 0xBF58476D1CE4E5B9;
  return static_cast<std::uint32_t>(i >> 32);
}

inline float fraction(std::uint64_t i) { return static_cast<float>(scramble(i) >> 8) / (1 << 24); }

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
__device__ T warp_sum(T value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

// Every thread gets the sum. The closing barrier lets the next call reuse the scratch.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T partial[32];
  const unsigned lane = threadIdx.x % 32;
  value = warp_sum(value);
  if (lane == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  value = warp_sum(lane < blockDim.x / 32 ? partial[lane] : T{0});
  __syncthreads();
  return value;
}

__global__ void evict(const int4* spare, int* sink) {
  const int4 read = spare[blockIdx.x * blockDim.x + threadIdx.x];
  if ((read.x | read.y | read.z | read.w) != 0) *sink = 1;
}

// Holds the card back while the host queues the work, so that a slow host is not timed.
__global__ void hold() {
  for (const long long start = clock64(); clock64() - start < 400'000;) {
  }
}

class Case {
 public:
  explicit Case(int runs) : runs_(runs) {}
  ~Case() {
    for (void* buffer : buffers_) cudaFree(buffer);
  }

  template <class T>
  T* zeros(std::size_t count) {
    T* buffer = nullptr;
    must(cudaMalloc(&buffer, count * sizeof(T)));
    must(cudaMemset(buffer, 0, count * sizeof(T)));
    buffers_.push_back(buffer);
    return buffer;
  }

  // Element i is make(i).
  template <class Make>
  auto* array(std::size_t count, Make make) {
    using T = decltype(make(count));
    std::vector<T> host(count);
    for (std::size_t i = 0; i < count; ++i) host[i] = make(i);
    T* buffer = zeros<T>(count);
    must(cudaMemcpy(buffer, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    return buffer;
  }

  float* floats(std::size_t count) { return array(count, fraction); }
  double* doubles(std::size_t count) {
    return array(count, [](std::size_t i) { return static_cast<double>(fraction(i)); });
  }
  int* ints_below(std::size_t count, unsigned limit) {
    return array(count, [=](std::size_t i) { return static_cast<int>(scramble(i) % limit); });
  }
  template <class T>
  T* upload(const std::vector<T>& host) {
    return array(host.size(), [&](std::size_t i) { return host[i]; });
  }

  // Each times one launch, which must do the same work whenever it is repeated after `reset`.
  using Step = std::function<void()>;
  void cold(const Step& launch, const Step& reset = [] {}) {
    constexpr unsigned spare_count = 8 << 20;
    const int4* spare = zeros<int4>(spare_count);
    int* sink = zeros<int>(1);
    time(launch, [&] {
      reset();
      evict<<<spare_count / 512, 512>>>(spare, sink);
    });
  }
  // With whatever the same launch has just left in the cache.
  void warm(const Step& launch, const Step& reset = [] {}) {
    reset();
    launch();
    time(launch, reset);
  }

  float median_us = 0;

 private:
  void time(const Step& launch, const Step& prepare) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    std::vector<float> times(runs_);
    for (float& milliseconds : times) {
      prepare();
      hold<<<1, 1>>>();
      must(cudaEventRecord(start));
      if (runs_ == 1) cudaProfilerStart();
      launch();
      must(cudaGetLastError());
      if (runs_ == 1) cudaProfilerStop();
      must(cudaEventRecord(stop));
      must(cudaEventSynchronize(stop));
      must(cudaEventElapsedTime(&milliseconds, start, stop));
    }
    std::sort(times.begin(), times.end());
    median_us = 1000 * times[times.size() / 2];
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
  }

  int runs_;
  std::vector<void*> buffers_;
};

inline Case::Step fill_bytes(void* buffer, std::size_t bytes, int value = 0) {
  return [=] { must(cudaMemset(buffer, value, bytes)); };
}

inline std::map<std::string, void (*)(Case&)> cases;

#define CASE(name)                                                  \
  void case_##name(Case&);                                          \
  const bool has_##name = cases.emplace(#name, case_##name).second; \
  void case_##name(Case& c)

int main(int count, char** arguments) {  // NOLINT(misc-definitions-in-headers)
  if (count == 1)
    for (const auto& [name, run] : cases) std::printf("%s\n", name.c_str());
  for (int i = 2; i < count; ++i) {
    Case c(std::stoi(arguments[1]));
    cases.at(arguments[i])(c);
    std::printf("%s %.2f\n", arguments[i], c.median_us);
  }
}
