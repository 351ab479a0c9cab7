// The parts of a multiprocessor, each kept full by many warps with independent work.
#pragma once

#include <mma.h>

#include "latencies.cuh"

enum class Pipe : std::uint8_t {
  fp32,
  fp32_with_conflict,
  integer,
  multiply,
  fp64,
  special,
  shuffle,
  shared,
  shared_float_atomic,
  constant
};
constexpr int turns = 512;
constexpr int ways = 8;

template <Pipe pipe>
__global__ void fill_pipe(unsigned operand) {
  __shared__ float cells[256];
  cells[threadIdx.x] = 0;
  unsigned words[ways];
  double doubles[ways];
  for (int i = 0; i < ways; ++i) {
    words[i] = threadIdx.x + i;
    doubles[i] = __hiloint2double(i, static_cast<int>(threadIdx.x));
  }
#pragma unroll 16
  for (int turn = 0; turn < turns; ++turn) {
    for (int i = 0; i < ways; ++i) {
      unsigned& word = words[i];
      if (pipe == Pipe::fp32)
        asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+r"(word) : "r"(operand));
      // Of three different registers, two must share a bank.
      if (pipe == Pipe::fp32_with_conflict)
        asm volatile("fma.rn.f32 %0, %1, %2, %0;"
                     : "+r"(word)
                     : "r"(words[(i + 1) % ways]), "r"(words[(i + 3) % ways]));
      if (pipe == Pipe::integer)
        asm volatile("shf.l.wrap.b32 %0, %0, %1, %1;" : "+r"(word) : "r"(operand));
      if (pipe == Pipe::multiply)
        asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(word) : "r"(operand));
      if (pipe == Pipe::fp64) asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(doubles[i]));
      if (pipe == Pipe::special) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+r"(word));
      if (pipe == Pipe::shuffle) word = __shfl_xor_sync(~0U, word, 1);
      if (pipe == Pipe::shared) word ^= reinterpret_cast<volatile unsigned*>(cells)[threadIdx.x];
      if (pipe == Pipe::shared_float_atomic) atomicAdd(&cells[threadIdx.x], 1.0F);
      if (pipe == Pipe::constant) word = constant_cells[word + threadIdx.x % 32 * 4];
    }
  }
  for (int i = 0; i < ways; ++i) keep(__uint_as_float(words[i] ^ __double2hiint(doubles[i])));
}

// Over the whole table, which is four times the cache.
template <bool in_order>
__global__ void read_constants(int cells) {
  const auto* table = reinterpret_cast<const float*>(constant_cells);
  float sums[ways] = {};
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) * 0x9E3779B1;
  for (int i = 0; i < cells; ++i) {
    state = state * 1664525 + 1013904223;
    const float read = table[in_order ? i : state >> 21];
    for (int way = 0; way < ways; ++way)
      sums[way] = sums[way] * __uint_as_float(threadIdx.x + way) + read;
  }
  for (const float sum : sums) keep(sum);
}

template <class Input, class Sum, int side, int depth>
__device__ void multiply_tiles() {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, side, side, depth, Input, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, side, side, depth, Input, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, side, side, depth, Sum> sums[4];
  for (auto& cell : a.x) cell = static_cast<float>(threadIdx.x) / 256;
  for (auto& cell : b.x) cell = static_cast<float>(threadIdx.x) / 512;
  for (int i = 0; i < 4; ++i) wmma::fill_fragment(sums[i], static_cast<Sum>(i));
  for (int turn = 0; turn < turns; ++turn)
    for (auto& sum : sums) wmma::mma_sync(sum, a, b, sum);
  for (const auto& sum : sums)
    for (const Sum cell : sum.x) keep(static_cast<float>(cell));
}

// A card that lacks an instruction gets the time of the one with halves.
__global__ void multiply_halves() { multiply_tiles<half, float, 16, 16>(); }

__global__ void multiply_tf32() {
#if __CUDA_ARCH__ >= 800
  multiply_tiles<nvcuda::wmma::precision::tf32, float, 16, 8>();
#else
  multiply_tiles<half, float, 16, 16>();
#endif
}

__global__ void multiply_doubles() {
#if __CUDA_ARCH__ >= 800
  multiply_tiles<double, double, 8, 4>();
#else
  multiply_tiles<half, float, 16, 16>();
#endif
}

// As many products for each warp as multiply_halves() has: 16 x 64 x 16 a turn.
__global__ void multiply_by_warpgroups() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ __align__(128) unsigned tile[512];
  tile[threadIdx.x] = tile[threadIdx.x + 256] = 0;
  asm volatile("fence.proxy.async.shared::cta;");
  __syncthreads();
  const unsigned long long place = __cvta_generic_to_shared(tile) / 16 | 8ULL << 16 | 16ULL << 32;
  unsigned s[16] = {};
  asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll 16
  for (int turn = 0; turn < turns; ++turn)
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f16.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, "
        "%9, %10, %11, %12, %13, %14, %15}, {%16, %16, %16, %16}, %17, 1, 1, 1, 0;"
        : "+r"(s[0]), "+r"(s[1]), "+r"(s[2]), "+r"(s[3]), "+r"(s[4]), "+r"(s[5]), "+r"(s[6]),
          "+r"(s[7]), "+r"(s[8]), "+r"(s[9]), "+r"(s[10]), "+r"(s[11]), "+r"(s[12]), "+r"(s[13]),
          "+r"(s[14]), "+r"(s[15])
        : "r"(threadIdx.x), "l"(place));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  for (unsigned& sum : s) {
    asm volatile("" : "+r"(sum));
    keep(__uint_as_float(sum));
  }
#else
  multiply_tiles<half, float, 16, 16>();
#endif
}

// For one instruction of one warp.
template <Pipe pipe>
double cycles_in(const Bench& bench) {
  const double warps = 8.0 * bench.full_grid() / bench.card.multiProcessorCount;
  return bench.cycles([&] { fill_pipe<pipe><<<bench.full_grid(), 256>>>(3); }) /
         (warps * turns * ways);
}

inline void measure_pipes(const Bench& bench) {
  const double fp32 = print("fp32", cycles_in<Pipe::fp32>(bench));
  print("register_conflict", std::max(0.001, cycles_in<Pipe::fp32_with_conflict>(bench) - fp32));
  print("integer", cycles_in<Pipe::integer>(bench));
  print("multiply", cycles_in<Pipe::multiply>(bench));
  print("fp64", cycles_in<Pipe::fp64>(bench));
  print("special", cycles_in<Pipe::special>(bench));
  print("shuffle", cycles_in<Pipe::shuffle>(bench));
  print("shared_pass", cycles_in<Pipe::shared>(bench));
  print("shared_retry", cycles_in<Pipe::shared_float_atomic>(bench));
  const double hit = print("constant_address", cycles_in<Pipe::constant>(bench) / 32);
  const auto each_read = [&](void (*kernel)(int), int cells) {
    return bench.cycles([&] { kernel<<<bench.full_grid(), 256>>>(cells); }) *
           bench.card.multiProcessorCount / (8.0 * bench.full_grid() * cells);
  };
  print("constant_miss", 16 * each_read(read_constants<true>, 2048));
  print("constant_scattered_miss",
        std::max(0.01, (each_read(read_constants<false>, 64) / 32 - hit) / 0.75));
  const auto rate = [&](void (*kernel)(), int products) {
    constexpr int blocks = 12;
    return blocks * 8.0 * turns * 4 * products /
           bench.cycles([&] { kernel<<<blocks * bench.card.multiProcessorCount, 256>>>(); });
  };
  print("mma_products_per_cycle", rate(multiply_halves, 16 * 16 * 16));
  print("wgmma_products_per_cycle", rate(multiply_by_warpgroups, 16 * 16 * 16));
  print("tf32_products_per_cycle", rate(multiply_tf32, 16 * 16 * 8));
  print("fp64_products_per_cycle", rate(multiply_doubles, 8 * 8 * 4));
}
