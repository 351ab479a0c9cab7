// Chains in which each step needs the one before.
#pragma once

#include "stopwatch.cuh"

enum class Link : std::uint8_t {
  cached,
  uncached,
  atomic,
  shared,
  constant,
  shuffle,
  special,
  barrier,
  fence,
  store_fence
};

__constant__ __align__(4) unsigned char constant_cells[8192];

// Each line holds the offset of the next, in an order that visits them all.
__global__ void link_lines(unsigned* words, unsigned lines) {
  const unsigned line = blockIdx.x * blockDim.x + threadIdx.x;
  if (line < lines) words[std::size_t{line} * 32] = (line * 1664525 + 1013904223) % lines * 32;
}

template <Link link>
__global__ void chain(unsigned* words, int steps, unsigned zero, unsigned apart) {
  __shared__ unsigned cell;
  if (threadIdx.x == 0) cell = zero;
  __syncthreads();
  unsigned at = apart * threadIdx.x;
#pragma unroll 16
  for (int step = 0; step < steps; ++step) {
    if (link == Link::cached) at = words[at];
    if (link == Link::uncached) at = __ldcg(&words[at]);
    if (link == Link::atomic) at = atomicAdd(&words[at + threadIdx.x], zero);
    if (link == Link::shared)
      at = *reinterpret_cast<unsigned*>(reinterpret_cast<char*>(&cell) + at);
    if (link == Link::constant) at = constant_cells[at];
    if (link == Link::shuffle) at = __shfl_xor_sync(~0U, at, 1);
    if (link == Link::special) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+r"(at));
    if (link == Link::barrier) __syncthreads();
    if (link == Link::store_fence) words[threadIdx.x] = step;
    if (link == Link::fence || link == Link::store_fence) __threadfence();
  }
  keep(__uint_as_float(at));
}

constexpr int patience = 1 << 22;  // No wait is endless, whatever goes wrong.

__global__ void pass_flag(unsigned* tickets, volatile unsigned* flags) {
  const std::size_t own = atomicAdd(tickets, 1);
  for (int tries = 0; own != 0 && tries < patience && flags[(own - 1) * 32] == 0; ++tries) {
  }
  flags[own * 32] = 1;
}

__global__ void take_lock(int* lock, volatile int* count) {
  for (int tries = 0; tries < patience && atomicCAS(lock, 0, 1) != 0; ++tries) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void count_by_swapping(unsigned* count) {
  unsigned seen = 0;
  for (int tries = 0; tries < patience; ++tries) {
    const unsigned expected = seen;
    seen = atomicCAS(count, expected, expected + 1);
    if (seen == expected) break;
  }
}

template <Link link>
double latency_of(const Bench& bench, int threads = 32) {
  constexpr int steps = 1 << 14;
  return bench.cycles([&] { chain<link><<<1, threads>>>(bench.as<unsigned>(), steps, 0, 0); }) /
         steps;
}

inline void measure_latencies(const Bench& bench) {
  auto* words = bench.as<unsigned>();
  const auto link = [&](unsigned lines) { link_lines<<<lines / 64, 64>>>(words, lines); };
  link(64);
  print("l1_latency", latency_of<Link::cached>(bench, 1));
  link(1 << 12);
  print("l2_latency", latency_of<Link::uncached>(bench, 1));
  print("atomic_latency", latency_of<Link::atomic>(bench, 1));
  link(1 << 20);
  constexpr int steps = 512;
  const auto from_memory = [&](int lanes) {
    return bench.cold_cycles([&] {
      chain<Link::cached><<<1, lanes>>>(words, steps, 0, 32 * 7919);
    }) / steps;
  };
  const double alone = print("memory_latency", from_memory(1));
  print("latency_spread", std::max(0.01, (from_memory(32) / alone - 1) / 5));
  print("shared_latency", latency_of<Link::shared>(bench));
  print("constant_latency", latency_of<Link::constant>(bench));
  print("shuffle_latency", latency_of<Link::shuffle>(bench));
  print("special_latency", latency_of<Link::special>(bench));
  const double one_warp = latency_of<Link::barrier>(bench);
  const double each =
      print("barrier_per_warp", (latency_of<Link::barrier>(bench, 1024) - one_warp) / 31);
  print("barrier_latency", one_warp - each);
  print("fence_latency", latency_of<Link::fence>(bench));
  print("store_fence_latency", latency_of<Link::store_fence>(bench));
}

inline void measure_handoffs(const Bench& bench) {
  auto* words = bench.as<unsigned>();
  const auto each = [&](int blocks, const std::function<void(int)>& launch) {
    return bench.cycles([&] { launch(blocks); }, [&] { bench.clear(1 << 20); }) / blocks;
  };
  print("flag_latency",
        each(1024, [&](int blocks) { pass_flag<<<blocks, 1>>>(words, words + 32); }));
  // On average, half of the blocks are still waiting.
  const int few = bench.card.multiProcessorCount;
  const auto per_rival = [&](const std::function<void(int)>& launch) {
    return std::max(0.01, (each(16 * few, launch) - each(few, launch)) / (7.5 * few));
  };
  print("lock_per_rival", per_rival([&](int blocks) {
          take_lock<<<blocks, 1>>>(bench.as<int>(), bench.as<int>() + 1024);
        }));
  print("retry_per_rival", per_rival([&](int blocks) { count_by_swapping<<<blocks, 1>>>(words); }));
}

inline void measure_blocks(const Bench& bench) {
  constexpr int each = 1000;
  const int blocks = each * bench.card.multiProcessorCount;
  print("block_start", bench.cycles([&] { nothing<<<blocks, 128>>>(); }) / each);
  const auto most = static_cast<int>(bench.card.sharedMemPerBlockOptin);
  must(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  print("block_turnaround", bench.cycles([&] { nothing<<<blocks, 256, most>>>(); }) / each);
}
