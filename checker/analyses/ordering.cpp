#include "analyses/ordering.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lab::analyses {
namespace {

using sim::Scope;
using sim::warp_size;
using Channel = Ordering::Channel;
struct Reading {
  Time at = 0;
  Time acquired_at = 0;  // A relaxed load does not count here until a fence follows it.
};
using Held = std::map<const Channel*, Reading>;  // When each channel was last read.
template <class T>
using ByScope = std::array<T, 2>;

struct Fence {
  Time at = 0;
  Time warp_synced = 0;  // The fence also publishes what its thread was already ordered after.
  Time block_synced = 0;
};

// Times only grow, so what an earlier block left in these says nothing about a later one.
struct WarpClock {
  Time all_synced = 0;
  Time any_synced = 0;
  std::array<std::array<Time, warp_size>, warp_size> pair_synced{};
  std::array<Time, warp_size> shuffled{};
  ByScope<std::array<Fence, warp_size>> fences{};
  ByScope<Time> last_fence{};
  ByScope<Time> fenced{};  // The last fence that a __syncwarp() has followed.
  Held held;
};

struct BlockClock {
  Time start = 0;
  Time synced = 0;
  ByScope<Time> last_fence{};
  ByScope<Time> fenced{};  // The last fence that a barrier has followed.
  bool acquired = false;
  Held held;
};

std::array<std::uint64_t, 3> authors(std::uint64_t block, unsigned thread) {
  return {block << 12 | thread, block << 12 | 1024 | thread / warp_size, block << 12 | 2048};
}

void hold(Held& held, const Channel* channel, Reading reading) {
  Reading& last = held[channel];
  last = {std::max(last.at, reading.at), std::max(last.acquired_at, reading.acquired_at)};
}

void sync_lanes(WarpClock& clock, const sim::Collective& collective, Time now) {
  for (sim::Mask rest = collective.lanes; rest != 0;) {
    const sim::Mask group = collective.group(sim::first_lane(rest));
    rest &= ~group;
    std::array<Time, warp_size> known{};
    for (const unsigned lane : sim::each(group))
      for (unsigned other = 0; other < warp_size; ++other)
        known[other] =
            sim::has(group, other) ? now : std::max(known[other], clock.pair_synced[lane][other]);
    for (const unsigned lane : sim::each(group)) clock.pair_synced[lane] = known;
  }
}

}  // namespace

Time Ordering::last_barrier(const sim::Block& block) {
  return block.shadow.get<BlockClock>().synced;
}

bool Ordering::ordered(const Stamp& earlier, bool was_read, const sim::Warp& warp, unsigned lane,
                       bool must_acquire) const {
  if (earlier.time < launch_start_) return true;
  if (earlier.block == warp.block().index()) {
    if (earlier.thread == warp.thread(lane) || earlier.time < last_barrier(warp.block()))
      return true;
    if (earlier.thread / warp_size == warp.index()) {
      const auto& clock = warp.shadow.get<WarpClock>();
      const unsigned other = earlier.thread % warp_size;
      if (earlier.time < std::max(clock.all_synced, clock.pair_synced[lane][other])) return true;
      if (was_read && earlier.time < std::min(clock.shuffled[lane], clock.shuffled[other]))
        return true;
    }
  }
  return !channels_.empty() && acquired(earlier, warp, must_acquire);
}

bool Ordering::acquired(const Stamp& earlier, const sim::Warp& warp, bool must_acquire) {
  const bool same_block = earlier.block == warp.block().index();
  std::vector<std::pair<const Channel*, Time>> open;
  for (const Held* held :
       {&warp.shadow.get<WarpClock>().held, &warp.block().shadow.get<BlockClock>().held})
    for (const auto& [channel, reading] : *held)
      open.emplace_back(channel, must_acquire ? reading.acquired_at : reading.at);
  std::map<const Channel*, Time> searched;
  while (!open.empty()) {
    const Channel* channel = open.back().first;
    const Time read_at = open.back().second;
    open.pop_back();
    if (read_at <= earlier.time || searched[channel] >= read_at) continue;
    searched[channel] = read_at;
    const auto visible = [&](const Channel::Release& release) {
      return release.at <= read_at && release.covers_before > earlier.time &&
             (release.scope == Scope::device || same_block);
    };
    for (const std::uint64_t author : authors(earlier.block, earlier.thread)) {
      const auto found = channel->by_author.find(author);
      if (found != channel->by_author.end() &&
          std::any_of(found->second.rbegin(), found->second.rend(), visible))
        return true;
    }
    for (const auto& [other, releases] : channel->passed_on)
      if (const auto last = std::find_if(releases.rbegin(), releases.rend(), visible);
          last != releases.rend())
        open.emplace_back(other, last->covers_before);
  }
  return false;
}

bool Ordering::has_seen(const Stamp& earlier, const sim::Access& access, unsigned lane) const {
  const auto channel = channels_.find(place_of(access, lane));
  if (channel == channels_.end()) return false;
  const auto since = [&](const Held& held) {
    const auto found = held.find(&channel->second);
    return found != held.end() && found->second.at > earlier.time;
  };
  return since(access.warp.shadow.get<WarpClock>().held) ||
         since(access.warp.block().shadow.get<BlockClock>().held);
}

void Ordering::start_launch() {
  launch_start_ = ++now_;
  channels_.clear();
}

void Ordering::start_block(const sim::Block& block) {
  auto& clock = block.shadow.get<BlockClock>();
  if (clock.acquired)
    for (const sim::Warp& warp : block.warps()) warp.shadow.get<WarpClock>().held.clear();
  clock = {};
  clock.start = clock.synced = ++now_;
}

void Ordering::barrier(const sim::Block& block) {
  auto& clock = block.shadow.get<BlockClock>();
  clock.synced = ++now_;
  clock.fenced = clock.last_fence;
  if (!std::exchange(clock.acquired, false)) return;
  for (const sim::Warp& warp : block.warps())
    for (const auto& [channel, reading] : std::exchange(warp.shadow.get<WarpClock>().held, {}))
      hold(clock.held, channel, reading);
}

void Ordering::exchange(const sim::Exchange& exchange) {
  auto& clock = exchange.warp.shadow.get<WarpClock>();
  const sim::Collective& collective = exchange.collective;
  ++now_;
  if (exchange.op.outputs != 0) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      clock.shuffled[lane] = sim::has(collective.lanes, lane) ? now_ : clock.shuffled[lane];
    return;
  }
  clock.any_synced = now_;
  clock.fenced = clock.last_fence;
  if (collective.group(sim::first_lane(collective.lanes)) == exchange.warp.alive())
    clock.all_synced = now_;
  else
    sync_lanes(clock, collective, now_);
}

void Ordering::fence(const sim::Warp& warp, Scope scope, sim::Mask lanes) {
  auto& clock = warp.shadow.get<WarpClock>();
  auto& block = warp.block().shadow.get<BlockClock>();
  ++now_;
  for (Held* held : {&clock.held, &block.held})
    for (auto& [channel, reading] : *held) reading.acquired_at = reading.at;
  for (unsigned s = 0; s <= unsigned(scope); ++s) {
    clock.last_fence[s] = block.last_fence[s] = now_;
    for (const unsigned lane : sim::each(lanes))
      clock.fences[s][lane] = {now_, clock.any_synced, block.synced};
  }
}

Ordering::Place Ordering::place_of(const sim::Access& access, unsigned lane) {
  return {&access.region, access.region.is_global() ? 0 : access.warp.block().index(),
          access.offsets[lane]};
}

void Ordering::publish(const sim::Access& access, unsigned lane) {
  const auto& clock = access.warp.shadow.get<WarpClock>();
  const auto& block = access.warp.block().shadow.get<BlockClock>();
  const auto keys = authors(access.warp.block().index(), access.warp.thread(lane));
  for (unsigned s = 0; s <= unsigned(access.op.scope); ++s) {
    const Fence& fence = clock.fences[s][lane];
    const std::array covered{fence.at, std::max(fence.warp_synced, clock.fenced[s]),
                             std::max(fence.block_synced, block.fenced[s])};
    if (std::ranges::max(covered) <= block.start) continue;
    Channel& channel = channels_[place_of(access, lane)];
    const auto add = [&](std::vector<Channel::Release>& releases, Time before) {
      if (releases.empty() || releases.back().covers_before < before ||
          releases.back().scope < Scope(s))
        releases.push_back({now_, before, Scope(s)});
    };
    for (unsigned i = 0; i < keys.size(); ++i)
      if (covered[i] > block.start) add(channel.by_author[keys[i]], covered[i]);
    for (const Held* held : {&clock.held, &block.held})
      for (const auto& [other, reading] : *held)
        if (other != &channel) add(channel.passed_on[other], reading.at);
  }
}

void Ordering::synchronise(const sim::Access& access) {
  const sim::Op& op = access.op;
  auto& block = access.warp.block().shadow.get<BlockClock>();
  if (op.kind != sim::Op::load && op.order >= sim::Order::release)
    fence(access.warp, op.scope, access.lanes);
  if (op.kind != sim::Op::load && block.last_fence[0] != 0) {
    ++now_;
    for (const unsigned lane : sim::each(access.lanes)) publish(access, lane);
  }
  if (op.outputs == 0 || channels_.empty()) return;
  // No fence is asked after atomicAdd and its kin: NVIDIA's own last-block reduction has none.
  const bool acquires = op.kind != sim::Op::load || op.order != sim::Order::relaxed;
  for (const unsigned lane : sim::each(access.lanes)) {
    const auto channel = channels_.find(place_of(access, lane));
    if (channel == channels_.end()) continue;
    ++now_;
    hold(access.warp.shadow.get<WarpClock>().held, &channel->second, {now_, acquires ? now_ : 0});
    block.acquired = true;
  }
}

}  // namespace lab::analyses
