// Memory, the L2 cache, atomics in it, and the link to the host.
#pragma once

#include "stopwatch.cuh"

__global__ void copy_once(const int4* from, int4* to) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

// Each pass gives a block another part, which its L1 cache does not hold.
template <bool writes>
__global__ void sweep(int4* cells, std::size_t count, int passes) {
  int seen = 0;
  for (int pass = 0; pass < passes; ++pass) {
    const std::size_t first = std::size_t{(blockIdx.x + 37 * pass) % gridDim.x} * blockDim.x;
#pragma unroll 4
    for (std::size_t i = first + threadIdx.x; i < count; i += std::size_t{gridDim.x} * blockDim.x) {
      if (writes) {
        __stcg(&cells[i], {pass, 0, 0, 0});
      } else {
        const int4 read = __ldcg(&cells[i]);
        seen ^= read.x ^ read.y ^ read.z ^ read.w;
      }
    }
  }
  keep(__int_as_float(seen));
}

enum class Touch : std::uint8_t { read, write, add_int, add_float };
constexpr int touches = 64;

// Each group of lanes goes to one random line at a time. Its lanes are `apart` words apart.
template <Touch touch>
__global__ void scatter(float* words, unsigned lines, unsigned group, unsigned apart) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = thread / group * 0x9E3779B1;
  state = (state ^ state >> 15) * 0x85EBCA6B;
  const unsigned increment = state >> 7 | 1;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < touches; ++i) {
    state = state * 1664525 + increment;
    float* word =
        words + std::size_t{__umulhi(state, lines)} * 32 + std::size_t{thread % group * apart};
    if (touch == Touch::read) sum += word[apart == 0 ? state >> 8 & 31 : 0];
    if (touch == Touch::write) __stcg(word, 0.0F);
    if (touch == Touch::add_int) atomicAdd(reinterpret_cast<int*>(word), i);
    if (touch == Touch::add_float) atomicAdd(word, 1.0F);
  }
  keep(sum);
}

constexpr int local_turns = 512;

// Each lane is at another cell, so a warp's store is 16 lines and 32 sectors.
__global__ void count_in_local(unsigned step) {
  float cells[16] = {};
#pragma unroll 4
  for (unsigned turn = 0; turn < local_turns; ++turn) ++cells[(turn * step + threadIdx.x) % 16];
  keep(cells[step]);
}

template <Touch touch>
double lines_per_cycle(const Bench& bench, double bytes, unsigned group = 1, unsigned apart = 0) {
  const auto lines = static_cast<unsigned>(bytes / 128);
  return bench.full_grid() * 256.0 * touches / group / bench.cycles([&] {
    scatter<touch><<<bench.full_grid(), 256>>>(bench.as<float>(), lines, group, apart);
  });
}

inline void measure_memory(const Bench& bench) {
  auto* cells = bench.as<int4>();
  constexpr std::size_t count = Bench::room / sizeof(int4);
  const double streaming =
      print("memory_bytes_per_cycle",
            Bench::room / bench.cold_cycles([&] { read_once<<<count / 256, 256>>>(cells); }));
  print("copy_bytes_per_cycle", Bench::room / bench.cold_cycles([&] {
    copy_once<<<count / 512, 256>>>(cells, cells + count / 2);
  }));
  const double far =
      print("memory_lines_per_cycle", lines_per_cycle<Touch::read>(bench, Bench::room));
  print("memory_patches_per_cycle", lines_per_cycle<Touch::write>(bench, Bench::room));

  // The cache holds what a second pass finds there: up to where that is half-way to memory's pace.
  const double nominal = bench.card.l2CacheSize;
  const auto again = [&](double bytes) {
    const auto blocks = static_cast<unsigned>(bytes / sizeof(int4) / 256);
    return bench.cycles([&] { read_once<<<blocks, 256>>>(cells); }) / bytes;
  };
  const double half_way = (again(nominal / 2) + 1 / streaming) / 2;
  double held = nominal / 2;
  while (held < nominal && again(held + nominal / 64) < half_way) held += nominal / 64;
  print("l2_bytes", held);
  // Random reads of twice its size take as long as their misses.
  const double missed = std::min(0.9, far / lines_per_cycle<Touch::read>(bench, 2 * nominal));
  print("l2_scattered_bytes", std::min(held, 2 * nominal * (1 - missed)));
}

inline void measure_l2(const Bench& bench) {
  constexpr int passes = 32;
  const double bytes = bench.card.l2CacheSize / 4.0;
  const auto count = static_cast<std::size_t>(bytes / sizeof(int4));
  const double sectors = passes * bytes / 32;
  const auto cycles = [&](auto kernel, int blocks, int threads) {
    return bench.cycles([&] { kernel<<<blocks, threads>>>(bench.as<int4>(), count, passes); });
  };
  print("l2_read_sectors_per_cycle", sectors / cycles(sweep<false>, bench.full_grid(), 256));
  print("port_read_sector", cycles(sweep<false>, 1, 1024) / sectors);
  print("port_write_sector", cycles(sweep<true>, 1, 1024) / sectors);
  print("l2_packets_per_cycle", 2 * lines_per_cycle<Touch::write>(bench, bytes));
  print("l2_local_packets_per_cycle",
        bench.full_grid() * 8.0 * local_turns * (16 + 32) /
            bench.cycles([&] { count_in_local<<<bench.full_grid(), 256>>>(1); }));
  print("l2_atomic_sectors_per_cycle", 4 * lines_per_cycle<Touch::add_float>(bench, bytes, 32, 1));
  print("atomic_sector", 1 / lines_per_cycle<Touch::add_int>(bench, 128));
  print("float_atomic_sector", 1 / lines_per_cycle<Touch::add_float>(bench, 128));
  bench.clear();
  print("l1_line", bench.card.multiProcessorCount / lines_per_cycle<Touch::read>(bench, 16 << 10));
}

inline void measure_link(const Bench& bench) {
  constexpr std::size_t bytes = std::size_t{128} << 20;
  char* pinned = nullptr;
  must(cudaMallocHost(&pinned, 2 * bytes));
  std::vector<char> pageable(bytes);
  char* device = bench.as<char>();
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) must(cudaStreamCreate(&stream));
  const auto copy = [&](void* to, const void* from, int stream) {
    must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams[stream]));
  };
  const auto one_way = [&](char* host) {
    return bench.us([&] {
      copy(device, host, 0);
      copy(host, device, 0);
    }) / 2;
  };
  const double alone = one_way(pinned);
  print("pinned_bytes_per_us", bytes / alone);
  print("pageable_bytes_per_us", bytes / one_way(pageable.data()));
  print("both_ways_slowdown", std::max(1.0, bench.us([&] {
          copy(device, pinned, 0);
          copy(pinned + bytes, device + bytes, 1);
        }) / alone));
  must(cudaFreeHost(pinned));
}
