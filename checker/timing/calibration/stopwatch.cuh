// How every microbenchmark is timed and printed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

inline void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

// Results go here, so that the compiler keeps the work. The test never holds.
__device__ float sink;
__device__ inline void keep(float value) {
  if (value == 12345.678F) sink = value;
}

__global__ void nothing() {}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void read_once(const int4* from) {
  const int4 read = from[std::size_t{blockIdx.x} * blockDim.x + threadIdx.x];
  keep(__int_as_float(read.x ^ read.y ^ read.z ^ read.w));
}

using Step = std::function<void()>;

class Bench {
 public:
  static constexpr std::size_t room = std::size_t{1} << 30;

  Bench() {
    must(cudaGetDeviceProperties(&card, 0));
    must(cudaEventCreate(&start_));
    must(cudaEventCreate(&stop_));
    must(cudaMalloc(&memory, room));
    must(cudaMalloc(&spare_, spare_bytes()));
    must(cudaMemset(spare_, 0, spare_bytes()));
    clear();
    launch_us = us([] { nothing<<<1, 1>>>(); });
    constexpr long long long_spin = 20'000'000;
    mhz = long_spin / (us([] { spin<<<1, 1>>>(long_spin); }) - launch_us);
  }

  // The median of seven. A first kernel holds the card back while the host queues the work.
  double us(const Step& work, const Step& before = [] {}) const {
    std::vector<float> milliseconds(7);
    for (float& time : milliseconds) {
      before();
      spin<<<1, 1>>>(600'000);
      must(cudaEventRecord(start_));
      work();
      must(cudaGetLastError());
      must(cudaEventRecord(stop_));
      must(cudaEventSynchronize(stop_));
      must(cudaEventElapsedTime(&time, start_, stop_));
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    return 1e3 * milliseconds[3];
  }
  double cycles(const Step& work, const Step& before = [] {}) const {
    return (us(work, before) - launch_us) * mhz;
  }
  double cold_cycles(const Step& work) const {
    return cycles(work, [this] { read_once<<<spare_bytes() / sizeof(int4) / 256, 256>>>(spare_); });
  }

  void clear(std::size_t bytes = room) const { must(cudaMemset(memory, 0, bytes)); }
  template <class T>
  T* as() const {
    return static_cast<T*>(memory);
  }
  int full_grid() const {  // Of blocks of 256.
    return card.multiProcessorCount * (card.maxThreadsPerMultiProcessor / 256);
  }

  cudaDeviceProp card{};
  void* memory = nullptr;
  double launch_us = 0;
  double mhz = 0;

 private:
  std::size_t spare_bytes() const { return std::size_t{3} * card.l2CacheSize; }

  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  int4* spare_ = nullptr;
};

inline double print(const char* figure, double value) {
  std::printf(",\n  \"%s\": %.*f", figure, value < 10 ? 3 : value < 100 ? 1 : 0, value);
  return value;
}
