#include "timing/contention.hpp"

#include <algorithm>

namespace lab::timing {
namespace {

constexpr unsigned place_bits = 10;

}  // namespace

void Contention::start_launch() {
  places_.clear();
  queue_ = {};
  longest_ = 0;
}

void Contention::add(std::uint64_t name, double cycles, const sim::Access& access,
                     std::uint32_t op) {
  Place& place = places_[name * 0x9E3779B97F4A7C15 >> (64 - place_bits)];
  const std::uint64_t block = access.warp.block().index();
  if (place.name != name && place.cycles > cycles) {
    place.cycles -= cycles;
    return;
  }
  if (place.name != name) place = {.name = name, .first_block = block};
  place.cycles += cycles;
  place.first_blocks_cycles += block == place.first_block ? cycles : 0;
  place.op = op;
}

// One update serves the different words of a sector. Lanes at one word take turns.
unsigned Contention::on_global(const sim::Access& access, std::uint32_t op, bool merged,
                               const protocol::CardModel& card) {
  places_.resize(1 << place_bits);
  sim::Lanes addresses;
  std::size_t size = 0;
  for (const unsigned lane : sim::each(access.lanes))
    addresses[size++] = access.region.base + access.offsets[lane];
  std::sort(addresses.begin(), addresses.begin() + std::ptrdiff_t(size));
  unsigned updates = 0;
  for (std::size_t at = 0; at < size;) {
    const std::uint64_t sector = addresses[at] / sim::card::sector_bytes;
    unsigned turns = 1;
    unsigned run = 1;
    for (++at; at < size && addresses[at] / sim::card::sector_bytes == sector; ++at) {
      run = addresses[at] == addresses[at - 1] && !merged ? run + 1 : 1;
      turns = std::max(turns, run);
    }
    updates += turns;
    add(sector * sim::card::sector_bytes / slice_bytes * 2, turns * card.atomic_sector, access, op);
    if (access.op.type.is_float())
      add(sector * 2 + 1, turns * card.float_atomic_sector, access, op);
  }
  return updates;
}

void Contention::on_shared(const sim::Access& access, bool measures, Traffic::Shared& tally) {
  if (measures) {
    std::array<unsigned, sim::card::banks> lanes_at{};
    double again = 0;
    for (const unsigned lane : sim::each(access.lanes)) {
      ++lanes_at[access.offsets[lane] / 4 % sim::card::banks];
      again += std::ranges::count(last_cells_, access.offsets[lane]) != 0;
    }
    tally.turns += tally.weight * std::ranges::max(lanes_at);
    tally.collisions += tally.weight * again / sim::count(access.lanes);
  }
  last_cells_ = access.offsets;
}

// A sample's counts are scaled to the grid, which is wrong for a place that is one block's own.
void Contention::end_wave(bool only_between_blocks) {
  const auto cycles = [&](const Place& place) {
    return place.cycles - (only_between_blocks ? place.first_blocks_cycles : 0);
  };
  if (places_.empty()) return;
  const Place& busiest = *std::ranges::max_element(places_, {}, cycles);
  queue_.cycles += std::max(cycles(busiest), 0.0);
  if (cycles(busiest) > longest_) {
    longest_ = cycles(busiest);
    queue_.op = busiest.op;
  }
  places_.clear();
}

}  // namespace lab::timing
