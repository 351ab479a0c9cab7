// What hopper.cu and tensor_maps.cu share.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

__device__ inline unsigned shared(const void* pointer) {
  return unsigned(__cvta_generic_to_shared(pointer));
}

__device__ inline void initialize(std::uint64_t* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared(barrier)),
               "r"(count)
               : "memory");
}

__device__ inline void expect(std::uint64_t* barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(barrier)),
               "r"(bytes)
               : "memory");
}

// It gives up in the end, so that a mistake cannot hang a card.
__device__ inline void wait(std::uint64_t* barrier, unsigned parity) {
  unsigned done = 0;
  for (int tries = 0; tries < 10'000 && done == 0; ++tries)
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2, 10000; selp.u32 %0, 1, "
        "0, p; }"
        : "=r"(done)
        : "r"(shared(barrier)), "r"(parity)
        : "memory");
}

class Buffer {
 public:
  Buffer(std::size_t words, bool seeded) : words_(words) {
    std::vector<unsigned> values(words);
    std::mt19937 random(words);
    for (unsigned& value : values) value = seeded ? random() : 0;
    cudaMalloc(&data_, 4 * words);
    cudaMemcpy(data_, values.data(), 4 * words, cudaMemcpyHostToDevice);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

  // Its hash or, with IN_FULL set, all of it.
  void print(const std::string& name) const {
    std::vector<unsigned> values(words_);
    std::printf("%s: %d", name.c_str(),
                cudaMemcpy(values.data(), data_, 4 * words_, cudaMemcpyDeviceToHost));
    const bool in_full = std::getenv("IN_FULL") != nullptr;
    std::uint64_t hash = 0;
    for (const unsigned value : values) {
      hash = std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29);
      if (in_full) std::printf(" %x", value);
    }
    std::printf(" %lx\n", hash);
  }

 private:
  std::size_t words_;
  void* data_ = nullptr;
};
