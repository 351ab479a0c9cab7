#include "timing/occupancy.hpp"

#include <algorithm>

#include "protocol/card.hpp"
#include "simulator/observer.hpp"

namespace lab::timing {
namespace {

namespace card = protocol::card;
using sim::round_up;
using sim::warp_size;

// A warp's registers all come from one scheduler's share.
unsigned warps_by_registers(unsigned registers) {
  const auto each = unsigned(round_up(std::max(registers, 1U), card::register_step)) * warp_size;
  return card::registers_per_multiprocessor / card::schedulers / each * card::schedulers;
}

}  // namespace

Occupancy occupancy(unsigned threads, unsigned registers, std::size_t shared_bytes,
                    const protocol::CardModel& model) {
  const auto most_warps = unsigned(model.threads_per_multiprocessor) / warp_size;
  const auto warps = unsigned(round_up(threads, warp_size) / warp_size);
  const std::size_t shared =
      round_up(shared_bytes + card::shared_reserved_per_block, card::shared_step);
  Occupancy least = std::ranges::min(
      {Occupancy{.blocks = most_warps / warps, .limiter = "threads"},
       Occupancy{.blocks = unsigned(model.blocks_per_multiprocessor), .limiter = "blocks"},
       Occupancy{.blocks = warps_by_registers(registers) / warps, .limiter = "registers"},
       Occupancy{.blocks = unsigned(model.shared_per_multiprocessor / double(shared)),
                 .limiter = "shared memory"}},
      {}, &Occupancy::blocks);
  least.share = double(least.blocks * warps) / most_warps;
  return least;
}

unsigned largest_block(unsigned registers) {
  return std::min(card::threads_per_block, warps_by_registers(registers) * warp_size);
}

}  // namespace lab::timing
