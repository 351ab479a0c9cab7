#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace lab::ptx {

inline constexpr std::size_t max_ptx_bytes = std::size_t{256} << 20;

// The bytes of the fat binary behind the wrapper that nvcc hands to the runtime.
std::span<const std::byte> unwrap_fatbin(const void* wrapper);

// That one, or after a device link, those of the files that were linked: they alone have PTX.
std::vector<std::span<const std::byte>> compiled_fatbins(const void* wrapper);

// The PTX that a card would take: the newest that it can, or else the oldest. Nothing, and 0, if
// there is only machine code.
std::string extract_ptx(std::span<const std::byte> fatbin, unsigned card = 0);
unsigned ptx_architecture(std::span<const std::byte> fatbin, unsigned card);

std::string extract_cubin(std::span<const std::byte> fatbin, unsigned card);  // Or nothing.

}  // namespace lab::ptx
