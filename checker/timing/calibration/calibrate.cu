// Measures the card that it runs on, and prints a protocol::CardModel as JSON.
#include "bandwidths.cuh"
#include "latencies.cuh"
#include "pipes.cuh"

int main() {
  const Bench bench;
  std::printf("{\n  \"format\": 1,\n  \"name\": \"%s\"", bench.card.name);
  print("multiprocessors", bench.card.multiProcessorCount);
  print("clock_mhz", bench.mhz);
  print("threads_per_multiprocessor", bench.card.maxThreadsPerMultiProcessor);
  print("blocks_per_multiprocessor", bench.card.maxBlocksPerMultiProcessor);
  print("shared_per_multiprocessor", static_cast<double>(bench.card.sharedMemPerMultiprocessor));
  print("launch_us", bench.launch_us);
  measure_blocks(bench);
  measure_latencies(bench);
  measure_handoffs(bench);
  measure_memory(bench);
  measure_l2(bench);
  measure_pipes(bench);
  measure_link(bench);
  std::printf("\n}\n");
}
