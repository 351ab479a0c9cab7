// The simulated card: an H100 SXM.
#pragma once

#include <cstddef>

namespace lab::protocol::card {

inline constexpr unsigned architecture = 90;
inline constexpr unsigned multiprocessors = 132;
inline constexpr unsigned schedulers = 4;  // In each multiprocessor, each with its own registers.
inline constexpr unsigned clock_khz = 1'980'000;
inline constexpr unsigned copy_engines = 3;
inline constexpr unsigned cores_per_multiprocessor = 128;
// Each core multiplies and adds once a cycle.
inline constexpr double peak_tflop_per_s =
    2e-9 * clock_khz * multiprocessors * cores_per_multiprocessor;

inline constexpr unsigned threads_per_multiprocessor = 2048;
inline constexpr unsigned blocks_per_multiprocessor = 32;
inline constexpr unsigned threads_per_block = 1024;
inline constexpr unsigned portable_cluster = 8;  // In blocks.
inline constexpr unsigned largest_cluster = 16;
inline constexpr unsigned block_depth = 64;
inline constexpr unsigned grid_height = 65535;  // And its depth.

inline constexpr unsigned registers_per_multiprocessor = 1 << 16;  // And for one block.
inline constexpr unsigned register_step = 8;  // A thread gets a multiple of this.

inline constexpr std::size_t shared_per_block = std::size_t{48} << 10;
inline constexpr std::size_t shared_per_block_opt_in = std::size_t{227} << 10;
inline constexpr std::size_t shared_per_multiprocessor = std::size_t{228} << 10;
inline constexpr std::size_t shared_reserved_per_block = 1024;
inline constexpr std::size_t shared_step = 128;  // A block gets a multiple of this.
inline constexpr unsigned banks = 32;
inline constexpr unsigned bank_row_bytes = 4 * banks;

inline constexpr std::size_t memory_bytes = std::size_t{80} << 30;
inline constexpr std::size_t constant_bytes = std::size_t{64} << 10;
inline constexpr std::size_t l2_bytes = std::size_t{50} << 20;
inline constexpr unsigned sector_bytes = 32;
inline constexpr unsigned line_bytes = 128;
inline constexpr unsigned memory_clock_khz = 2'619'000;
inline constexpr unsigned memory_bus_bits = 5120;
// Memory moves twice a cycle.
inline constexpr double peak_gb_per_s = 2e-6 * memory_clock_khz * memory_bus_bits / 8;

inline constexpr std::size_t usual_stack_bytes = 1024;  // Of a thread.
inline constexpr std::size_t largest_stack_bytes = std::size_t{512} << 10;
inline constexpr std::size_t usual_heap_bytes = std::size_t{8} << 20;  // For malloc in kernels.
inline constexpr std::size_t usual_printf_bytes = 8'650'752;
inline constexpr std::size_t usual_pending_launches = 2048;
inline constexpr std::size_t usual_l2_fetch_bytes = 64;
inline constexpr std::size_t usual_persisting_l2_bytes = 9'830'400;
inline constexpr std::size_t pitch_step = 512;  // cudaMallocPitch gives a row a multiple of this.

}  // namespace lab::protocol::card
