// A program of cases, right and faulty, of which its argument picks one.
//
// The comment after a case's name is `right`, or the id of its one finding or note and some of its
// words. A line of the case that is marked `here` must be among that finding's places.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

inline std::map<std::string, void (*)()> cases;

#define CASE(name)                                                            \
  void name();                                                                \
  [[maybe_unused]] const bool has_##name = cases.emplace(#name, name).second; \
  void name()

#define EXPECT(condition) expect(condition, __LINE__)

inline void expect(bool holds, int line) {
  if (!holds) std::printf("line %d does not hold\n", line);
}

constexpr int n = 32;
constexpr size_t bytes = n * sizeof(int);

enum Where : unsigned char { on_device, pinned, managed };

// It frees itself, so that a case has no leak to report.
class Buffer {
 public:
  explicit Buffer(Where where = on_device) : where_(where) {
    if (where == on_device) cudaMalloc(&data_, bytes);
    if (where == pinned) cudaMallocHost(&data_, bytes);
    if (where == managed) cudaMallocManaged(&data_, bytes);
    cudaMemset(data_, 0, bytes);
    cudaDeviceSynchronize();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { where_ == pinned ? cudaFreeHost(data_) : cudaFree(data_); }

  operator int*() const { return data_; }

 private:
  Where where_;
  int* data_ = nullptr;
};

inline int first_of(const int* buffer) {
  int value = -1;
  cudaMemcpy(&value, buffer, sizeof value, cudaMemcpyDefault);
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

inline void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  cudaEventDestroy(event);
}

__global__ void set(int* out, int value) { out[threadIdx.x] = value; }
__global__ void add(int* out, const int* in) { out[threadIdx.x] += in[threadIdx.x]; }

int main(int /*count*/, char** words) { cases.at(words[1])(); }
