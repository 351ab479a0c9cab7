// What lessons 02, 11, 12, 13 and 20 say about time, measured on a card with their own solutions.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>

#include "../../solutions/11-thrust-and-cub/lesson11.cu"
#include "../../solutions/12-timing/lesson12.cu"

namespace {

constexpr int samples = 101;
constexpr std::size_t mebibyte = 1 << 20;

void row(const char* what, double us) { std::printf("| %s | %.1f |\n", what, us); }

template <class Action>
double once(Action action) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  action();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

template <class Sample>
double median(Sample sample) {
  std::vector<double> times(samples);
  for (double& us : times) {
    cudaDeviceSynchronize();
    us = sample();
  }
  std::sort(times.begin(), times.end());
  return times[samples / 2];
}

template <class Action>
double warm(Action action) {
  return median([&] { return once(action); });
}

__global__ void look_for_ones(int4* quads, std::size_t count) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  int seen = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride)
    seen |= quads[i].x | quads[i].y | quads[i].z | quads[i].w;
  if (seen == 1) quads[0].x = 1;
}

void read_all(void* buffer, std::size_t bytes) {
  look_for_ones<<<1024, 256>>>(static_cast<int4*>(buffer), bytes / sizeof(int4));
}

void* zeros(std::size_t bytes) {
  void* buffer = nullptr;
  cudaMalloc(&buffer, bytes);
  cudaMemset(buffer, 0, bytes);
  cudaDeviceSynchronize();
  return buffer;
}

void libraries() {
  constexpr std::size_t n = 1'000'000;
  const auto* in = static_cast<const float*>(zeros(n * sizeof(float)));
  const auto allocating = [&] { return thrust::reduce(thrust::device, in, in + n, 0.0F); };
  row("Thrust's sum of a million floats, first call", once(allocating));
  row("Warm", warm(allocating));
  void* small = zeros(4);
  row("Warm, while a small allocation is alive", warm(allocating));
  cudaFree(small);
  row("With lesson 11's allocator", warm([&] { sum_with_thrust(in, n); }));
  row("CUB with kept storage, and the copy back", warm([&] { sum_with_cub(in, n); }));
}

void clocks() {
  constexpr std::size_t most = 1024 * mebibyte;
  void* buffer = nullptr;
  row("cudaMalloc of 1 GiB", once([&] { cudaMalloc(&buffer, most); }));
  cudaMemset(buffer, 0, most);
  cudaDeviceSynchronize();
  const auto read_and_wait = [&](std::size_t bytes) {
    read_all(buffer, bytes);
    cudaDeviceSynchronize();
  };
  row("Reading 4 KiB, first run", once([&] { read_and_wait(4096); }));
  row("Warm", warm([&] { read_and_wait(4096); }));
  row("With no wait", warm([&] { read_all(buffer, 4096); }));
  row("Reading 1 GiB, with no wait", warm([&] { read_all(buffer, most); }));
  row("With a wait", warm([&] { read_and_wait(most); }));
  row("By lesson 12's timer", time_us(read_all, most, samples));

  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  constexpr std::size_t few = 16 * mebibyte;
  const auto after_reading = [&](std::size_t bytes) {
    return median([&] {
      for (int turn = 0; turn < 4; ++turn) read_all(buffer, bytes);
      cudaEventRecord(start);
      read_all(buffer, few);
      cudaEventRecord(stop);
      cudaEventSynchronize(stop);
      float milliseconds = 0;
      cudaEventElapsedTime(&milliseconds, start, stop);
      return 1000.0 * milliseconds;
    });
  };
  row("Reading 16 MiB by events, from the cache", after_reading(few));
  row("With the cache cleared by reading", after_reading(most));
  row("By lesson 12's timer, which clears it by writing", time_us(read_all, few, samples));
}

void copies() {
  constexpr std::size_t bytes = 256 * mebibyte;
  char* pinned = nullptr;
  cudaMallocHost(&pinned, 2 * bytes);
  char* on_device = static_cast<char*>(zeros(2 * bytes));
  cudaStream_t up = nullptr;
  cudaStream_t down = nullptr;
  cudaStreamCreate(&up);
  cudaStreamCreate(&down);
  const auto copying = [&](std::size_t bytes_down) {
    return warm([&] {
      cudaMemcpyAsync(on_device, pinned, bytes, cudaMemcpyDefault, up);
      cudaMemcpyAsync(pinned + bytes, on_device + bytes, bytes_down, cudaMemcpyDefault, down);
      cudaDeviceSynchronize();
    });
  };
  row("Uploading 256 MiB of pinned memory", copying(0));
  row("While downloading as much", copying(bytes));
}

void small_calls() {
  row("cudaGetLastError", warm(cudaGetLastError));
  row("An NVTX range, with no profiler", warm([] {
        nvtxRangePushA("range");
        nvtxRangePop();
      }));
  row("cudaProfilerStart and Stop, with no profiler", warm([] {
        cudaProfilerStart();
        cudaProfilerStop();
      }));
}

}  // namespace

int main() try {
  row("Creating the context", once([] { cudaFree(nullptr); }));
  libraries();
  clocks();
  copies();
  small_calls();
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
