// The operands and the main() of the program that matrix_forms.cpp writes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <string_view>
#include <vector>

inline constexpr unsigned threads = 128;
inline constexpr unsigned blocks = 4;  // Each has its own sort of numbers.
inline constexpr unsigned pool_bytes = 128 << 10;
inline constexpr unsigned tile_bytes = 32 << 10;
inline constexpr unsigned result_bytes =
    128 * 4 * threads;  // The most that a block's registers hold.

using Kernel = void(const char* pools, char* results, char* arrays);

struct Form {
  const char* text;
  Kernel* kernel;
};

__device__ inline void copy_tile(char* to, const char* from) {
  for (unsigned i = threadIdx.x; i < tile_bytes / 16; i += threads)
    reinterpret_cast<uint4*>(to)[i] = reinterpret_cast<const uint4*>(from)[i];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

class Operands {
 public:
  void fill(std::string_view kind, unsigned block, char* pool) {
    const bool is_byte = kind.ends_with('8') || kind[0] == 'e';
    const unsigned bytes = is_byte ? 1 : kind.ends_with("16") ? 2 : kind.ends_with("32") ? 4 : 8;
    for (std::size_t i = 0; i < pool_bytes / bytes; ++i) {
      const std::uint64_t value =
          kind[0] == 'i' ? i + (bytes == 1 ? i / 256 * block : 0) : make(kind, block);
      std::memcpy(pool + i * bytes, &value, bytes);
    }
  }

 private:
  std::uint64_t make(std::string_view kind, unsigned block) {
    if (kind == "e4m3") return real(4, 3, block);
    if (kind == "e5m2") return real(5, 2, block);
    if (kind == "f16") return real(5, 10, block);
    if (kind == "bf16") return real(8, 7, block);
    if (kind == "f64") return real(11, 52, block);
    if (kind.ends_with("f32")) return real(8, 23, block);
    // Sums near the ends of the range saturate.
    return kind == "s32" && block % 2 == 0 ? INT32_MAX + random_() % 100'000 - 50'000 : random_();
  }

  // Near 1; of many sizes; tiny or zero; or anything, with a few infinities and NaNs.
  std::uint64_t real(unsigned exponent_bits, unsigned fraction_bits, unsigned block) {
    const std::uint64_t top = (std::uint64_t{1} << exponent_bits) - 1;
    const std::uint64_t spread = std::min<std::uint64_t>(top / 2, 14);
    std::uint64_t fraction = random_() & ((std::uint64_t{1} << fraction_bits) - 1);
    std::uint64_t exponent = top / 2 - random_() % 3;
    if (block == 1) exponent = top / 2 + spread / 2 - random_() % (spread + spread / 2);
    if (block == 2) {
      exponent = random_() % 3 + (random_() % 4 == 0 ? top / 2 - spread : 0);
      if (random_() % 3 == 0) exponent = fraction = 0;
    }
    if (block == 3) {
      exponent = random_() % 16 == 0 ? random_() % top : exponent;
      if (random_() % 64 == 0) exponent = top;
      if (random_() % 2 == 0) fraction = 0;
    }
    return (random_() % 2 << exponent_bits | exponent) << fraction_bits | fraction;
  }

  std::mt19937_64 random_{2026};
};

// Prints a line for each form, with a hash for each block. Given a file's name, it also writes the
// operands and every result there, for finding which one differs.
inline int run_forms(const std::vector<const char*>& kinds, const std::vector<Form>& forms,
                     const char* file_name) {
  std::vector<char> bytes(kinds.size() * blocks * pool_bytes);
  Operands operands;
  for (std::size_t i = 0; i < kinds.size() * blocks; ++i)
    operands.fill(kinds[i / blocks], i % blocks, &bytes[i * pool_bytes]);
  std::FILE* file = file_name ? std::fopen(file_name, "wb") : nullptr;
  if (file) std::fwrite(bytes.data(), 1, bytes.size(), file);

  char* pools = nullptr;
  char* outputs = nullptr;
  std::vector<std::uint64_t> found(blocks * (result_bytes + tile_bytes) / 8);
  cudaMalloc(&pools, bytes.size());
  cudaMalloc(&outputs, 8 * found.size());
  cudaMemcpy(pools, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  for (const Form& form : forms) {
    cudaMemset(outputs, 0, 8 * found.size());
    form.kernel<<<blocks, threads>>>(pools, outputs, outputs + result_bytes);
    if (cudaMemcpy(found.data(), outputs, 8 * found.size(), cudaMemcpyDeviceToHost) != cudaSuccess)
      return 1;
    std::printf("%s\t", form.text);
    const std::size_t each = found.size() / blocks;
    for (std::size_t block = 0; block < blocks; ++block) {
      std::uint64_t hash = 0;
      for (std::size_t i = 0; i < each; ++i)
        hash = std::rotl((hash ^ found[block * each + i]) * 0x9E3779B97F4A7C15, 29);
      std::printf(" %08x", unsigned(hash));
    }
    std::printf("\n");
    if (file) std::fwrite(found.data(), 8, found.size(), file);
  }
  if (file) std::fclose(file);
  cudaFree(pools);
  cudaFree(outputs);
  return 0;
}
