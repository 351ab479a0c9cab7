#pragma once

#include <array>
#include <cstdint>

#include "ptx/types.hpp"

namespace lab::sim {

// What the stand-in driver puts in a CUtensorMap, whose bytes are its own business.
struct TensorMap {
  static constexpr std::uint64_t valid = 0x70616d726f736e74;
  static constexpr unsigned most_dimensions = 5;

  std::uint64_t mark = valid;
  std::uint64_t address = 0;
  std::array<std::uint64_t, most_dimensions> sizes{};
  std::array<std::uint64_t, most_dimensions> strides{};  // In bytes.
  std::array<std::uint16_t, most_dimensions> box{};
  std::array<std::uint8_t, most_dimensions> steps{};
  std::uint8_t rank = 0;
  std::uint8_t swizzle_bytes = 0;
  ptx::Type type = {};
  bool rounds_to_tf32 = false;
  bool fills_with_nan = false;
};

// A swizzle of this width permutes the 16-byte pieces of each row, by bits of the address itself.
constexpr std::uint64_t swizzled(std::uint64_t address, unsigned width, unsigned first_row = 0) {
  return width == 0 ? address : address ^ (((address >> 7) - first_row) & (width / 16 - 1)) << 4;
}

}  // namespace lab::sim
