// The cache lines that a warp's access reaches.
#pragma once

#include <algorithm>
#include <utility>

#include "simulator/observer.hpp"

namespace lab::timing {

struct Piece {
  std::uint64_t line;
  std::uint8_t sectors;  // A mask.
  std::uint8_t bytes;
};

class Pieces {
 public:
  // Of global memory. With `wanted`, only those lines.
  template <class Wanted>
  Pieces(const sim::Access& access, Wanted wanted) {
    const sim::Address base = access.region.base;
    access.each_run([&](std::size_t offset, std::size_t bytes) {
      const sim::Address end = base + offset + bytes;
      for (sim::Address at = base + offset; at < end;) {
        const std::uint64_t line = at / line_bytes;
        const sim::Address next = std::min(end, (line + 1) * line_bytes);
        if (wanted(line)) add(line, unsigned(at % line_bytes), unsigned(next - at));
        at = next;
      }
    });
  }

  // Of local memory. A card interleaves the lanes' words, so a line holds one word of each lane.
  template <class Wanted>
  Pieces(const sim::Access& access, std::uint64_t first_line, Wanted wanted) {
    const std::size_t stack_bytes = access.warp.program().stack_bytes;
    for (unsigned word = 0; word * 4 < access.op.bytes(); ++word)
      for (const unsigned lane : sim::each(access.lanes)) {
        const auto line = first_line + (access.offsets[lane] - lane * stack_bytes) / 4 + word;
        if (wanted(line)) add(line, 4 * lane, std::min(access.op.bytes(), 4U));
      }
  }

  const Piece* begin() const { return pieces_.data(); }
  const Piece* end() const { return pieces_.data() + size_; }
  unsigned size() const { return size_; }

 private:
  static constexpr unsigned line_bytes = sim::card::line_bytes;
  static constexpr unsigned sector_bytes = sim::card::sector_bytes;

  void add(std::uint64_t line, unsigned first, unsigned bytes) {
    unsigned at = size_;
    if (const std::uint64_t mark = std::uint64_t{1} << (line * 0x9E3779B97F4A7C15 >> 58);
        (std::exchange(seen_, seen_ | mark) & mark) == 0)
      at = 0;
    while (at > 0 && pieces_[at - 1].line != line) --at;
    if (at == 0 && size_ == pieces_.size()) return;
    Piece& piece = at > 0 ? pieces_[at - 1] : pieces_[size_++] = {line, 0, 0};
    piece.sectors |= (2U << (first + bytes - 1) / sector_bytes) - (1U << first / sector_bytes);
    piece.bytes = std::uint8_t(std::min(piece.bytes + bytes, line_bytes));
  }

  std::array<Piece, 4 * std::size_t{sim::warp_size}> pieces_;
  unsigned size_ = 0;
  std::uint64_t seen_ = 0;  // A filter, which saves most searches.
};

}  // namespace lab::timing
