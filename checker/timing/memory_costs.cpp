#include "timing/memory_costs.hpp"

#include <algorithm>
#include <cmath>

namespace lab::timing {
namespace {

using sim::card::line_bytes;
using sim::card::sector_bytes;

constexpr double constant_cache_bytes = 2048;
// Lesson 34's copies bring 9 TB/s from an H100's L2 cache, about twice what loads are measured at,
// and its tensor cores are still the limit.
constexpr double bulk_load_cost = 0.4;

double share(double part, double whole, double if_unknown) {
  return whole > 0 ? part / whole : if_unknown;
}

double missed_sectors(const Traffic& traffic) {
  return traffic.cached.sectors * traffic.cached.scale() *
         share(traffic.l1.missed_sectors, traffic.l1.sectors, 1);
}

std::pair<const sim::Region*, bool> key_of(const Traffic& traffic) {
  return {traffic.cached.region, traffic.cached.kind == sim::Op::load};
}

}  // namespace

MemoryCosts::MemoryCosts(const sim::Launch& launch, const Monitor& monitor, double magnify)
    : card_(monitor.card()),
      scale_(launch.sample_scale() * magnify),
      warps_(std::ceil(launch.threads() / double(sim::warp_size))),
      is_extrapolated_(scale_ != 1),
      magnify_(magnify),
      blocks_(magnify * double(launch.grid.volume())),
      wave_(std::min(blocks_, monitor.resident() * card_.multiprocessors)) {
  for (const Traffic& traffic : monitor.all_traffic()) {
    const Traffic::Cached& cached = traffic.cached;
    sums_[key_of(traffic)].asked += missed_sectors(traffic) * sector_bytes * scale_;
    if (const Traffic::Constant& constant = traffic.constant; constant.measured != 0)
      constant_bytes_ = std::max(constant_bytes_, double(constant.highest - constant.lowest));
    sums_[key_of(traffic)].used += cached.bytes * cached.scale() * scale_;
  }
  for (const Traffic& traffic : monitor.all_traffic()) {
    const FromMemory moved = from_memory(traffic);
    sums_[key_of(traffic)].moved += moved.read_bytes + moved.written_bytes;
    read_bytes_ += moved.read_bytes;
    written_bytes_ += moved.written_bytes;
  }
}

double MemoryCosts::mixing_factor() const {
  return 1 + share(2 * std::min(read_bytes_, written_bytes_), read_bytes_ + written_bytes_, 0) *
                 (card_.memory_bytes_per_cycle / card_.copy_bytes_per_cycle - 1);
}

// A sample of blocks cannot show what blocks share, so each buffer is then taken to move once.
MemoryCosts::FromMemory MemoryCosts::from_memory(const Traffic& traffic) const {
  const Traffic::L2& l2 = traffic.l2;
  const Traffic::Cached& cached = traffic.cached;
  FromMemory moved{
      l2.fetched_bytes, l2.written_bytes,
      l2.fetched_lines + l2.split_lines + l2.written_lines +
          l2.patched_lines * (card_.memory_lines_per_cycle / card_.memory_patches_per_cycle - 1),
      share(l2.slow_lines, l2.lines, 0)};
  if (!cached.region) return is_extrapolated_ ? FromMemory{} : moved;
  const double size = double(cached.region->size) * magnify_;
  const double fresh = std::min(1.0, share(size, sums_.at(key_of(traffic)).asked, 1));
  if (l2.lines == 0 || is_extrapolated_) moved.slow_share = fresh;
  if (!is_extrapolated_) return moved;
  // Blocks that are on the card together want the same line together, and all wait for it.
  moved.slow_share = std::max(fresh, std::min(wave_ / blocks_, fresh * wave_));
  const double bytes = missed_sectors(traffic) * sector_bytes * scale_ * fresh;
  moved.read_bytes = cached.kind != sim::Op::store ? bytes : 0;
  // Part of the cache is left holding what was written last.
  const double left =
      std::min(1.0, share(card_.l2_bytes / 2, fresh * sums_.at(key_of(traffic)).asked, 1));
  moved.written_bytes = cached.kind != sim::Op::load ? bytes * (1 - left) : 0;
  // Blocks outside the sample may want the rest of a line, so only split lines surely lie apart.
  moved.lines = moved.read_bytes * share(2 * l2.split_lines, l2.fetched_bytes, 0);
  return moved;
}

Latency MemoryCosts::add(Cost& cost, const Traffic& traffic, const Accesses& accesses) const {
  Latency latency;
  if (const Traffic::Constant& constant = traffic.constant; constant.measured != 0) {
    cost.turns = constant.addresses / constant.measured;
    const double cycles = card_.constant_latency + (cost.turns - 1) * 4 * card_.constant_address;
    const double requests = double(constant.count) * scale_;
    const double missed = std::max(0.0, 1 - constant_cache_bytes / constant_bytes_);
    cost.usage[constant_cache] += (cost.turns - 1) * requests *
                                  (card_.constant_address + missed * card_.constant_scattered_miss);
    // ULDC stalls at a miss, where LDC runs on. Only many warps drift so far apart that each
    // misses by itself.
    const bool is_crowded = wave_ * warps_ > 32 * card_.multiprocessors;
    if (missed > 0 && cost.turns < 2 && is_crowded)
      cost.usage[constant_cache] +=
          constant.new_lines * scale_ * accesses.uniform_share * card_.constant_miss;
    latency = {cycles, cycles};
  }
  if (traffic.shared.measured != 0) latency = add_shared(cost, traffic.shared, accesses);
  if (traffic.cached.measured != 0) latency = add_cached(cost, traffic, accesses);
  return latency;
}

Latency MemoryCosts::add_shared(Cost& cost, const Traffic::Shared& traffic,
                                const Accesses& accesses) const {
  double requests = double(traffic.count) * scale_;
  double passes = traffic.passes / traffic.measured;
  double conflicts = traffic.conflicts / traffic.measured;
  if (accesses.is_plain) {
    // The assembler may have merged it with its neighbours, into one wider access.
    requests = std::min(requests, accesses.shared);
    const double widening =
        std::max(1.0, accesses.shared_bytes / std::max<double>(traffic.bytes, 4));
    if (widening > 1) {
      passes = std::max(passes, accesses.shared_bytes / 8.0);
      conflicts = std::max(passes - accesses.shared_bytes / 4.0, 0.0);
    }
  }
  double cycles = passes * card_.shared_pass;
  double latency = card_.shared_latency + 2 * (passes - 1);
  if (traffic.kind == sim::Op::atomic && !accesses.merges_lanes) {
    cost.turns = traffic.turns / traffic.measured;
    cycles = cost.turns * card_.shared_pass;
    if (accesses.retries) {
      // One lane of each bank gets through in a turn, unless another warp has come between.
      constexpr double share_of_warps_between = 0.4;
      cost.turns *=
          1 + share_of_warps_between * (warps_ - 1) * traffic.collisions / traffic.measured;
      cycles = cost.turns * (card_.shared_retry + conflicts / 2);
      latency = cost.turns * 1.5 * card_.shared_latency;
    }
  }
  cost.passes = passes;
  cost.conflicts = conflicts;
  cost.usage[l1_data] += cycles * requests;
  return {latency, latency};
}

Latency MemoryCosts::add_cached(Cost& cost, const Traffic& traffic,
                                const Accesses& accesses) const {
  const Traffic::Cached& cached = traffic.cached;
  const Traffic::L1& l1 = traffic.l1;
  double requests = double(cached.count) * scale_;
  // The assembler may drop a load whose value it still has, and move a local array's accesses out
  // of a loop, or merge them.
  if (accesses.is_plain && cached.is_local)
    requests = std::min(4 * requests, accesses.cached_words * cached.measured / cached.passes);
  else if (accesses.is_plain && accesses.cached == 0)
    requests = 0;
  const double lines = cached.lines / cached.measured;
  const double sectors = cached.sectors / cached.measured;
  const double bytes = cached.bytes / cached.measured;
  double passes = cached.passes / cached.measured;
  // A tile is read here in pieces of 16 bytes, and by a card in several passes over half its rows.
  if (cached.is_tile && requests > 0) passes *= std::max(1.0, accesses.cached / requests / 2);
  const double near = std::max(passes * card_.shared_pass, lines * card_.l1_line);
  cost.sectors = sectors;
  cost.needed_sectors = std::ceil(bytes / sector_bytes);
  cost.usage[l1_data] += near * requests;

  const double sent_lines = lines * share(l1.missed_lines, l1.lines, 1);
  const double sent_sectors = sectors * share(l1.missed_sectors, l1.sectors, 1);
  const double replies = cached.kind == sim::Op::load ? sent_sectors
                         : accesses.returns           ? sectors
                                                      : 0;
  // Lanes that update one word need a request each.
  const double repeats = cached.kind == sim::Op::atomic
                             ? std::max(cached.updates / double(cached.count) - sectors, 0.0)
                             : 0;
  const double written = cached.kind == sim::Op::load ? 0 : sectors + repeats;
  double asking = (sent_lines + repeats + written) /
                  (cached.is_local ? card_.l2_local_packets_per_cycle : card_.l2_packets_per_cycle);
  if (cached.kind == sim::Op::atomic)
    asking = std::max(asking, written / card_.l2_atomic_sectors_per_cycle);
  const double sent =
      requests * (cached.is_bulk && cached.kind == sim::Op::load ? bulk_load_cost : 1);
  cost.usage[l2_requests] += asking * sent;
  cost.usage[l2_replies] += replies / card_.l2_read_sectors_per_cycle * sent;
  cost.usage[port_in] += replies * card_.port_read_sector * sent;
  cost.usage[port_out] += std::max(written, sent_lines) * card_.port_write_sector * sent;

  const FromMemory moved = from_memory(traffic);
  cost.memory_bytes = moved.read_bytes + moved.written_bytes;
  const Sums& sums = sums_.at(key_of(traffic));
  cost.is_local = cached.is_local;
  if (cached.kind == sim::Op::load && !cached.is_local) {
    cost.loaded_bytes = bytes * requests;
    cost.reuse = sums.used / (double(cached.region->size) * magnify_);
  }
  cost.needed_memory_share = std::min(1.0, share(sums.used, sums.moved, 1));
  cost.usage[memory_bus] +=
      mixing_factor() * std::max(cost.memory_bytes / card_.memory_bytes_per_cycle,
                                 moved.lines / card_.memory_lines_per_cycle);

  // A request waits for its slowest line. Lines that lie side by side are missing together.
  const double leaves = share(l1.slow_requests, l1.requests, 1);
  const double chances = sectors < 3 * lines ? lines : 1;
  const double goes_on = std::min(leaves, 1 - std::pow(1 - moved.slow_share, chances));
  const double l2_latency =
      cached.kind == sim::Op::atomic ? card_.atomic_latency : card_.l2_latency;
  const double near_cycles = card_.l1_latency + 2 * (near - 1);
  const double far_cycles = leaves * (l2_latency - card_.l1_latency) +
                            goes_on * (card_.memory_latency - card_.l2_latency);
  return {
      near_cycles + far_cycles * (1 + card_.latency_spread * std::log2(std::max(sent_lines, 1.0))),
      near_cycles};
}

Latency MemoryCosts::add_spill(Cost& cost, double words, bool is_store, double missed_share) const {
  constexpr double sectors = double{line_bytes} / sector_bytes;
  Usage usage;
  usage[l1_data] = words * card_.shared_pass;
  const double replies = is_store ? 0 : words * missed_share * sectors;
  usage[port_in] = replies * card_.port_read_sector;
  usage[l2_replies] = replies / card_.l2_read_sectors_per_cycle;
  usage[port_out] = is_store ? words * sectors * card_.port_write_sector : 0;
  usage[l2_requests] =
      words * (is_store ? 1 + sectors : missed_share) / card_.l2_local_packets_per_cycle;
  cost.usage += usage;
  cost.of_spills += usage;
  return {card_.l1_latency + missed_share * (card_.l2_latency - card_.l1_latency),
          card_.l1_latency};
}

}  // namespace lab::timing
