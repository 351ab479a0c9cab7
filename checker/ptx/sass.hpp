// A kernel's machine code for compute capability 9.0, as far as its time depends on it. It is never
// run. NVIDIA does not publish the encoding; the fields here are those that nvdisasm confirms.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lab::ptx {

inline constexpr std::size_t sass_bytes = 16;  // Of one instruction.

struct Sass {
  static constexpr unsigned no_scoreboard = 7;

  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint32_t ptx_line = 0;  // Of the module's text. The assembler's own routines have none.

  unsigned opcode() const { return low & 0x1FF; }  // The same for all kinds of operand.
  bool is_guarded() const { return (low >> 12 & 0xF) != 7; }
  // Of a branch or a call, in instructions from the next one.
  std::int64_t jump() const {
    return ((std::int64_t(low) >> 34) * 256 + std::int64_t(low >> 16 & 0xFF)) / 4;
  }
  bool has_condition() const {
    return is_guarded() || (low >> 32 & 3) != 0 || (high >> 23 & 0xF) != 7;
  }
  unsigned access_bytes() const { return 4U << std::max(int(high >> 9 & 7) - 4, 0); }
  // The register in each of the three places for one, where the instruction has them all.
  std::array<std::uint8_t, 3> sources() const {
    return {std::uint8_t(low >> 24), std::uint8_t(low >> 32), std::uint8_t(high)};
  }
  bool has_only_registers() const { return (low >> 9 & 7) == 1; }
  bool keeps_source(unsigned place) const {
    return (high >> (58 + place) & 1) != 0;
  }  // For the next.

  // The assembler's schedule: cycles until the warp's next instruction, the scoreboard that counts
  // this one's result if its latency varies, and a mask of those that it waits for first.
  unsigned stall() const { return high >> 41 & 0xF; }
  unsigned result_scoreboard() const { return high >> 46 & 7; }
  unsigned awaited_scoreboards() const { return high >> 52 & 0x3F; }
};

// With the functions that it calls. Empty unless the cubin has the kernel, and lines for it.
std::vector<Sass> read_sass(std::string_view cubin, const std::string& kernel);

}  // namespace lab::ptx
