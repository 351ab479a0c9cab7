#include "timing/caches.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "timing/stalls.hpp"

namespace lab::timing {
namespace {

using sim::card::line_bytes;
using sim::card::sector_bytes;

constexpr unsigned clock_bits = 32;
constexpr unsigned launch_shift = 52;
constexpr std::uint8_t all_sectors = 0xF;

// A card's warps drift out of step, so few others come between the loads that one issues in a
// burst. In step, they would drive each other's lines out of the caches.
void put_in_order(std::vector<Touch>& touches) {
  constexpr unsigned lag_bits = 11;  // Up to 2,048 cycles. It is fitted, as the norms are.
  std::ranges::stable_sort(touches, {}, [](const Touch& touch) {
    return touch.time + ((touch.block * 37 + touch.warp) * 0x9E3779B1 >> (32 - lag_bits));
  });
}

bool is_on_its_way(const Cache::Line& line, std::uint64_t now) {
  return std::abs(double(std::int64_t(now - line.filled_at))) < 0.8 * nominal_latency;
}

// Memory gives two sectors at a time.
std::uint8_t in_pairs(unsigned sectors) {
  return std::uint8_t((sectors & 3 ? 3 : 0) | (sectors & 12 ? 12 : 0));
}

// Memory keeps a check sum for each sector, so one that is only partly written is read first.
void complete(Cache::Line& line, Traffic::L2& tally) {
  const std::uint8_t partial = in_pairs(line.dirty & ~line.valid);
  if (partial == 0) return;
  tally.patched_lines += L2::one_in;
  tally.fetched_bytes += L2::one_in * sector_bytes * std::popcount(partial);
  line.valid |= partial;
}

}  // namespace

std::uint64_t Touch::time_of(std::uint64_t wave, const sim::Warp& warp) {
  return (wave + 1) << clock_bits |
         std::uint64_t(std::min<double>(warp.cycles().total(), UINT32_MAX));
}

void Cache::reset(double lines, unsigned one_in) {
  one_in_ = one_in;
  lines_.assign(std::max<std::size_t>(std::size_t(lines / ways), 1) * ways, {});
}

// An array spreads evenly over the sets, and so does a column of one.
std::size_t Cache::set_of(std::uint64_t tag) const {
  const std::size_t sets = lines_.size() / ways;
  const std::uint64_t index = tag / one_in_;
  return (index + (index / sets * 0x9E3779B97F4A7C15 >> 40)) % sets * ways;
}

Cache::Line* Cache::peek(std::uint64_t tag) {
  const std::span set(&lines_[set_of(tag)], ways);
  const auto found = std::ranges::find(set, tag, &Line::tag);
  return found == set.end() ? nullptr : &*found;
}

Cache::Line& Cache::find(std::uint64_t tag, Line& evicted, unsigned depth) {
  Line* set = &lines_[set_of(tag)];
  unsigned rank = 0;
  while (rank < ways - 1 && set[rank].tag != tag) ++rank;
  std::rotate(set, set + rank, set + rank + 1);
  evicted = set->tag != tag || rank >= depth ? std::exchange(*set, {.tag = tag}) : Line{};
  return *set;
}

void L1::replay(double bytes, std::span<Traffic> traffic) {
  cache_.reset(std::min(bytes / line_bytes, 4.0 * double(touches_.size())));
  put_in_order(touches_);
  bool is_slow = false;
  for (const Touch& touch : touches_) {
    Cache::Line evicted;
    Cache::Line& line = cache_.find(touch.line, evicted);
    const unsigned missed = touch.sectors & ~line.valid;
    line.valid |= touch.sectors;
    if (touch.writes) continue;
    if (missed != 0) line.filled_at = touch.time;
    Traffic::L1& tally = traffic[touch.op].l1;
    tally.requests += touch.is_first;
    is_slow &= !touch.is_first;
    if (is_on_its_way(line, touch.time) && !std::exchange(is_slow, true)) ++tally.slow_requests;
    ++tally.lines;
    tally.missed_lines += missed != 0;
    tally.sectors += std::popcount(touch.sectors);
    tally.missed_sectors += std::popcount(missed);
  }
  touches_.clear();
  blocks = 0;
}

void L2::reset(const protocol::CardModel& card) {
  cache_.reset(card.l2_bytes / line_bytes / one_in, one_in);
  scattered_depth_ = unsigned(std::lround(Cache::ways * card.l2_scattered_bytes / card.l2_bytes));
  touches_.clear();
}

void L2::note(const Touch& touch, std::span<Traffic> traffic) {
  constexpr std::size_t most_touches = 1 << 20;
  touches_.push_back(touch);
  if (touches_.size() == most_touches) replay(traffic);
}

// What leaves is charged to the op that wrote it, if that is of this launch.
Cache::Line& L2::find(const Touch& touch, std::span<Traffic> traffic) {
  Cache::Line old;
  // A line that several multiprocessors use takes room in both halves of the cache.
  const Cache::Line* known = cache_.peek(touch.line);
  const bool is_shared =
      known && known->block != touch.block && known->block != Cache::Line::no_block;
  Cache::Line& line = cache_.find(touch.line, old, is_shared ? scattered_depth_ : Cache::ways);
  line.block = touch.block;
  if (old.dirty == 0 || traffic.empty()) return line;
  const bool is_own = (old.filled_at ^ launch_ << launch_shift) >> launch_shift == 0;
  Traffic::L2& tally = traffic[is_own && old.writer < traffic.size() ? old.writer : touch.op].l2;
  tally.written_lines += one_in;
  tally.written_bytes += one_in * sector_bytes * std::popcount(in_pairs(old.dirty));
  complete(old, tally);
  return line;
}

void L2::replay(std::span<Traffic> traffic) {
  put_in_order(touches_);
  for (const Touch& touch : touches_) {
    Cache::Line& line = find(touch, traffic);
    Traffic::L2& tally = traffic[touch.op].l2;
    const std::uint64_t now = touch.time + (launch_ << launch_shift);
    tally.lines += one_in;
    if (const unsigned missed = touch.reads ? touch.sectors & ~line.valid : 0; missed != 0) {
      if (line.valid == 0)
        tally.fetched_lines += one_in;
      else if (!is_on_its_way(line, now))
        tally.split_lines += one_in;
      tally.fetched_bytes += one_in * sector_bytes * std::popcount(in_pairs(missed));
      line.valid |= in_pairs(missed);
      line.filled_at = now;
    }
    if (touch.reads && is_on_its_way(line, now)) tally.slow_lines += one_in;
    if (!touch.writes) continue;
    if (!is_on_its_way(line, now)) line.filled_at = launch_ << launch_shift;
    line.writer = touch.op;
    line.dirty |= touch.sectors;
    line.bytes_written =
        std::uint16_t(std::min<unsigned>(line.bytes_written + touch.bytes, line_bytes));
    if (line.bytes_written >= sector_bytes * std::popcount(line.dirty)) line.valid |= line.dirty;
    if ((line.dirty & ~line.valid) != 0) partly_written_.insert(touch.line);
  }
  touches_.clear();
}

void L2::end_launch(std::span<Traffic> traffic) {
  replay(traffic);
  for (const std::uint64_t tag : std::exchange(partly_written_, {}))
    if (Cache::Line* line = cache_.peek(tag)) complete(*line, traffic[line->writer].l2);
}

// A fill or a copy within the card leaves its bytes in the cache. An upload does not.
void L2::transfer(const sim::Transfer& transfer) {
  if (!transfer.to || transfer.bytes == 0) return;
  const bool stays = transfer.fill || (transfer.from && !transfer.from->host_can_read());
  const sim::Address start = transfer.to->base + transfer.to_offset;
  const std::uint64_t end = (start + transfer.bytes - 1) / line_bytes + 1;
  const std::uint64_t reach = std::min(end - start / line_bytes, 4 * one_in * cache_.lines());
  for (std::uint64_t tag = end - reach; tag < end; ++tag) {
    if (!follows(tag) || (!stays && !cache_.peek(tag))) continue;
    Cache::Line evicted;
    Cache::Line& line = cache_.find(tag, evicted);
    line = {.tag = tag};
    line.valid = line.dirty = stays ? all_sectors : 0;
  }
}

}  // namespace lab::timing
