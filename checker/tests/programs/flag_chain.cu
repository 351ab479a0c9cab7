// The microbenchmark for `flag_latency`: each block waits for the one before.
#include "../../timing/calibration/latencies.cuh"

int main() {
  constexpr int blocks = 1024;
  constexpr std::size_t bytes = sizeof(unsigned) * 32 * (blocks + 1);
  unsigned* words = nullptr;
  cudaMalloc(&words, bytes);
  cudaMemset(words, 0, bytes);
  pass_flag<<<blocks, 1>>>(words, words + 32);
  cudaFree(words);
}
