#include "simulator/banks.hpp"

#include <algorithm>
#include <bit>

namespace lab::sim {
namespace {

using card::banks;

// How often these lanes must go through the banks: the most different cells in any one bank.
unsigned passes(const Access& access, Mask lanes, unsigned cell_bytes) {
  const auto cell = [&, shift = std::countr_zero(cell_bytes)](unsigned lane) {
    return (access.region.base + access.offsets[lane]) >> shift;
  };
  const unsigned last_bank = banks * 4 / cell_bytes - 1;
  Mask used = 0;
  for (const unsigned lane : each(lanes)) used |= bit(cell(lane) & last_bank);
  if (count(used) == count(lanes)) return lanes != 0;

  std::array<std::array<std::uint32_t, banks>, warp_size> cells;  // By depth, then by bank.
  std::array<std::uint8_t, banks> depth{};
  for (const unsigned lane : each(lanes)) {
    const auto wanted = std::uint32_t(cell(lane));
    const unsigned bank = wanted & last_bank;
    bool is_new = true;
    for (unsigned i = 0; i < depth[bank]; ++i) is_new &= cells[i][bank] != wanted;
    cells[depth[bank]][bank] = wanted;
    depth[bank] += is_new;
  }
  return std::ranges::max(depth);
}

// A wide load serves twice the lanes at a time if they come in pairs that want the same address.
bool pairs_up(const Access& access) {
  const auto pairs_at = [&](unsigned distance) {
    for (const unsigned lane : each(access.lanes))
      if (has(access.lanes, lane ^ distance) &&
          access.offsets[lane] != access.offsets[lane ^ distance])
        return false;
    return true;
  };
  return access.op.kind == Op::load && !access.op.is(Op::of_tile) && (pairs_at(1) || pairs_at(2));
}

}  // namespace

Banks banks_of(const Access& access) {
  const auto start = std::uint16_t((access.region.base + access.first_offset()) % 4 + 1);
  if (access.pattern && std::bit_cast<Banks>(access.pattern->banks).start == start)
    return std::bit_cast<Banks>(access.pattern->banks);
  const unsigned cell_bytes = std::max(access.op.bytes(), 4U);
  unsigned group = warp_size * 4 / cell_bytes;  // Lanes that are served together.
  if (cell_bytes > 4 && pairs_up(access)) group *= 2;
  Banks found{0, 0, start};
  for (unsigned first = 0; first < warp_size; first += group) {
    const Mask lanes = access.lanes & all_lanes >> (warp_size - group) << first;
    const unsigned needed = access.contiguous ? 1 : passes(access, lanes, cell_bytes);
    found.passes += needed;
    found.conflicts += needed - (needed != 0);
  }
  if (access.pattern) access.pattern->banks = std::bit_cast<std::uint32_t>(found);
  return found;
}

}  // namespace lab::sim
