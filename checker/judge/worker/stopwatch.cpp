#include "judge/worker/stopwatch.hpp"

#include <algorithm>

#include "judge/worker/cuda.hpp"

namespace lab::worker {
namespace {

constexpr std::size_t cache_multiples = 3;

}  // namespace

Stopwatch::Stopwatch()
    : spare_bytes_(cache_multiples * std::size_t(attribute(cudaDevAttrL2CacheSize))) {
  LAB_CUDA(cudaMalloc, &spare_, spare_bytes_);
  LAB_CUDA(cudaMemset, spare_, 0, spare_bytes_);
  LAB_CUDA(cudaMalloc, &snapshot_, sizeof(Sample::result));
  LAB_CUDA(cudaEventCreate, &start_);
  LAB_CUDA(cudaEventCreate, &stop_);
}

Stopwatch::Sample Stopwatch::time(Prepare* prepare, const std::vector<Change>& changes,
                                  const std::function<void()>& call, const void* result,
                                  std::size_t result_bytes, bool wait_for_all) {
  if (changes.size() > most_changes) throw std::length_error("too many changes for one sample");
  prepare(spare_, spare_bytes_, changes.data(), changes.size());
  LAB_CUDA(cudaGetLastError);
  if (wait_for_all) LAB_CUDA(cudaDeviceSynchronize);
  LAB_CUDA(cudaEventRecord, start_, nullptr);
  call();
  if (wait_for_all) LAB_CUDA(cudaDeviceSynchronize);
  LAB_CUDA(cudaEventRecord, stop_, nullptr);

  Sample sample{};
  LAB_CUDA(cudaMemcpyAsync, snapshot_, result, std::min(result_bytes, most_result_bytes),
           cudaMemcpyDefault, nullptr);
  LAB_CUDA(cudaDeviceSynchronize);
  LAB_CUDA(cudaGetLastError);
  LAB_CUDA(cudaMemcpy, sample.result.data(), snapshot_, std::min(result_bytes, most_result_bytes),
           cudaMemcpyDeviceToHost);
  float milliseconds = 0;
  LAB_CUDA(cudaEventElapsedTime, &milliseconds, start_, stop_);
  sample.us = 1e3 * milliseconds;
  return sample;
}

}  // namespace lab::worker
