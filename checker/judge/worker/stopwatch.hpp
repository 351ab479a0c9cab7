#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "judge/worker/protocol.hpp"

namespace lab::worker {

// Times calls on a real card, each with a cold L2 cache.
class Stopwatch {
 public:
  struct Sample {
    double us;
    std::array<std::uint8_t, most_result_bytes> result;  // As it stood when the clock stopped.
  };

  Stopwatch();

  // `wait_for_all` is for code on streams that the default stream does not wait for. It adds the
  // host's own delays to the time.
  Sample time(Prepare* prepare, const std::vector<Change>& changes,
              const std::function<void()>& call, const void* result, std::size_t result_bytes,
              bool wait_for_all);

 private:
  std::size_t spare_bytes_;
  void* spare_ = nullptr;
  void* snapshot_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace lab::worker
