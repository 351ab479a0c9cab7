#include "analyses/races/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace lab::analyses {
namespace {

using sim::Mask;
using sim::Op;
using sim::Scope;
using sim::warp_size;
using Key = VectorClock::Key;

// A clock's entry says that all accesses before its time are known: of a thread, a warp or a
// block. A place's entry says that of its strong writes, which is the model's observation order.
Key thread_key(std::uint32_t block, unsigned warp, unsigned lane) {
  return Key{block} << 12 | (warp * warp_size + lane);
}
Key warp_key(std::uint32_t block, unsigned warp) { return Key{block} << 12 | 1024 | warp; }
Key block_key(std::uint32_t block) { return Key{block} << 12 | 2048; }

Key place_key(const sim::Access& access, unsigned lane) {
  const Key address = access.region.base + access.offsets[lane];
  return Key{1} << 62 |
         (access.region.is_global() ? address
                                    : Key{1} << 61 | access.region.owner->index() << 28 | address);
}

WarpOrder::Thread& own_clocks(WarpOrder& order, unsigned lane) {
  order.threads.resize(warp_size);
  order.news_for_warp |= sim::bit(lane);
  order.news_for_block = true;
  return order.threads[lane];
}

// What each lane of a warp comes after, written out so that it can be handed on.
class Past {
 public:
  explicit Past(const Thread& any) : any_(any), block_(std::uint32_t(any.warp.block().index())) {
    common_ = any.block.common.known;
    common_.join(any.order.common.known);
    common_.raise(block_key(block_), any.block.synced);
    if (any.order.all_synced > any.block.synced) add_warp(common_, any.order.all_synced);
  }

  void add_warp(Knowledge& past, Time time) const {
    past.raise(warp_key(block_, any_.warp.index()), time);
  }

  Knowledge of(Mask lanes, Time now) const {
    const WarpOrder& order = any_.order;
    Knowledge past = common_;
    if (!order.threads.empty())
      for (const unsigned lane : sim::each(lanes)) past.join(order.threads[lane].known);
    if (lanes == sim::all_lanes) {
      add_warp(past, now);
      return past;
    }
    const Time settled = std::max(order.all_synced, any_.block.synced);
    for (const unsigned other : sim::each(order.some_synced > settled ? sim::all_lanes : lanes)) {
      Time time = sim::has(lanes, other) ? now : 0;
      for (const unsigned lane : sim::each(lanes))
        time = std::max(time, order.pair_synced[lane][other]);
      if (time > settled) past.raise(thread_key(block_, any_.warp.index(), other), time);
    }
    return past;
  }

 private:
  Thread any_;
  std::uint32_t block_;
  Knowledge common_;
};

void acquire(Knowledge& known, const Offer& offer, Scope scope,
             Ordering from = Ordering::by_the_model) {
  known.join(offer.to_block, from);
  if (scope != Scope::block) known.join(offer.to_device, from);
}

void release(Offer& offer, const Knowledge& past, Scope scope) {
  offer.to_block = past;
  if (scope != Scope::block) offer.to_device = past;
}

// What these lanes pass to those that meet them.
void gather(Clocks& into, const WarpOrder& order, Mask lanes) {
  if (order.threads.empty()) return;
  for (const unsigned lane : sim::each(lanes))
    into.join(order.threads[lane], Ordering::fence_across_barrier);
}

void scatter(const Clocks& clocks, WarpOrder& order, Mask lanes, Mask alive) {
  if (clocks.empty() || lanes == 0) return;
  order.news_for_block = true;
  if (lanes == alive)
    order.common.join(clocks);
  else
    for (const unsigned lane : sim::each(lanes)) own_clocks(order, lane).join(clocks);
}

// What the arrivals at an mbarrier or a cluster's barrier have released, in all phases up to one.
struct PhaseOrder {
  std::int64_t phase = 0;
  Knowledge through_phase;
  Knowledge before_phase;
};

bool is_morally_strong_with_last(const Channel& channel, const sim::Access& access) {
  return channel.last_block == access.warp.block().index() ||
         std::min(channel.last_scope, access.op.scope) != Scope::block;
}

bool takes_ticket(const sim::Access& access, unsigned lane, const Role& role) {
  using enum sim::Update;
  const Op& op = access.op;
  return !role.repeats && (op.update == increment || op.update == decrement ||
                           (op.update == add && std::uint32_t(access.warp.in(op, 1)[lane]) != 0));
}

}  // namespace

bool takes_lock(const sim::Access& access, unsigned lane) {
  using enum sim::Update;
  const Op& op = access.op;
  const auto operand = [&](unsigned i) { return std::uint32_t(access.warp.in(op, i)[lane]); };
  if (op.update == compare_and_swap) return operand(1) != operand(2);
  return (op.update == exchange || op.update == bit_or) && operand(1) != 0;
}

Mask unknown_lanes(const Record& earlier, Mask lanes, const VectorClock& clock) {
  if (clock.empty()) return lanes;
  if (earlier.time < clock.at(block_key(earlier.block)) ||
      earlier.time < clock.at(warp_key(earlier.block, earlier.warp)))
    return 0;
  return lanes & ~clock.later_than(earlier.time, thread_key(earlier.block, earlier.warp, 0), lanes);
}

HappensBefore::Answer HappensBefore::order(const Record& earlier, const Thread& thread,
                                           const sim::Access& access) {
  const Op& op = access.warp.program().ops[earlier.pc];
  const bool can_be_observed = op.is_strong() && op.kind != Op::load;
  const WarpOrder& order = thread.order;
  const std::array<const Clocks*, 3> sources{
      &thread.block.common, &order.common,
      order.threads.empty() ? nullptr : &order.threads[thread.lane]};
  Mask lanes = unsynced_lanes(earlier, thread);
  for (Answer answer{Ordering::by_the_model, sim::first_lane(earlier.lanes)};;
       answer.ordering = Ordering(int(answer.ordering) + 1)) {
    if (lanes == 0 || answer.ordering == Ordering::none) return answer;
    for (const Clocks* source : sources) {
      if (!source) continue;
      const VectorClock& clock = source->known.under(answer.ordering);
      lanes = unknown_lanes(earlier, lanes, clock);
      if (can_be_observed && earlier.time < clock.at(place_key(access, thread.lane))) lanes = 0;
    }
    if (lanes == 0) return answer;
    answer.lane = sim::first_lane(lanes);
  }
}

Mask HappensBefore::unordered_lanes(const Record& earlier, const Thread& thread) {
  Mask lanes = unsynced_lanes(earlier, thread);
  const auto learn = [&](const Clocks& clocks) {
    if (lanes != 0)
      lanes = unknown_lanes(earlier, lanes, clocks.known.under(Ordering::fence_across_barrier));
  };
  learn(thread.order.common);
  learn(thread.block.common);
  if (!thread.order.threads.empty()) learn(thread.order.threads[thread.lane]);
  return lanes;
}

Knowledge HappensBefore::past_of(const sim::Warp& warp, Mask lanes) const {
  return Past(Thread::of(warp, 0)).of(lanes, now_);
}

// Scopes are not compared: nearly all code arrives at another block's mbarrier with the default.
void HappensBefore::signal(const sim::Signal& signal) {
  ++now_;
  if (signal.kind != sim::Signal::arrival && signal.kind != sim::Signal::wait) return;
  auto& phases = signal.object->shadow.get<PhaseOrder>();
  const Thread any = Thread::of(signal.warp, 0);
  if (signal.kind == sim::Signal::wait) {
    const Knowledge& released =
        signal.phase >= phases.phase ? phases.through_phase : phases.before_phase;
    Clocks learnt;
    (sim::acquires(signal.op.order) ? learnt.known : learnt.observed.to_block) = released;
    return scatter(learnt, any.order, signal.lanes, signal.warp.alive());
  }
  if (std::exchange(phases.phase, signal.phase) != signal.phase)
    phases.before_phase = phases.through_phase;
  if (sim::releases(signal.op.order))
    return phases.through_phase.join(past_of(signal.warp, signal.lanes));
  Clocks fenced = any.block.common;
  fenced.join(any.order.common);
  for (const unsigned lane : sim::each(any.order.threads.empty() ? 0 : signal.lanes))
    fenced.released.join(any.order.threads[lane].released);
  phases.through_phase.join(fenced.released.to_block);
}

void HappensBefore::start_launch() {
  now_ = 0;
  channels_.clear();
  regions_with_channels_.clear();
}

void HappensBefore::start_block(const sim::Block& block) {
  auto& order = block.shadow.get<BlockOrder>();
  order = {};
  order.started = order.synced = ++now_;
  // Times only grow, so those that an earlier block left here say nothing.
  for (const sim::Warp& warp : block.warps()) {
    auto& own = warp.shadow.get<WarpOrder>();
    own.common = {};
    own.ticket = {};
    own.threads.clear();
    own.news_for_warp = 0;
    own.news_for_block = false;
  }
}

void HappensBefore::synchronize(const sim::Synchronization& event) {
  if (event.is_arrival() && event.whole_block) return;  // They all stand still until it opens.
  ++now_;
  if (event.is_opening()) return open(event);
  const Mask lanes = event.participants[0];
  switch (event.object) {
    case sim::Synchronization::fence:
      return fence(event.only_warp(), lanes, event.order, event.scope);
    case sim::Synchronization::warp: return sync_lanes(event.only_warp(), lanes);
    case sim::Synchronization::barrier: return arrive(event.only_warp(), lanes, event.number);
  }
}

void HappensBefore::exchange(const sim::Warp& warp) {
  auto& order = warp.shadow.get<WarpOrder>();
  order.exchanged = ++now_;
  if (order.ticket.empty()) return;
  order.common.known.join(std::exchange(order.ticket, {}), Ordering::unfenced_ticket);
  order.news_for_block = true;
}

void HappensBefore::fence(const sim::Warp& warp, Mask lanes, sim::Order order, Scope scope) {
  const Thread any = Thread::of(warp, 0);
  if (sim::acquires(order)) {
    Knowledge common;
    acquire(common, any.block.common.observed, scope);
    acquire(common, any.order.common.observed, scope);
    for (const unsigned lane : sim::each(lanes)) {
      WarpOrder::Thread& own = own_clocks(any.order, lane);
      own.known.join(common);
      acquire(own.known, own.observed, scope);
      if (scope == Scope::block) continue;
      own.observed = {};
      own.observed_at.clear();
    }
  }
  if (!sim::releases(order)) return;
  const Past past(any);
  for (const unsigned lane : sim::each(lanes))
    release(own_clocks(any.order, lane).released, past.of(sim::bit(lane), now_), scope);
}

void HappensBefore::sync_lanes(const sim::Warp& warp, Mask lanes) {
  auto& order = warp.shadow.get<WarpOrder>();
  if (lanes & order.news_for_warp) {
    Clocks met;
    gather(met, order, lanes & order.news_for_warp);
    scatter(met, order, lanes, warp.alive());
  }
  if (lanes == warp.alive()) {
    order.all_synced = now_;
    order.news_for_warp = 0;
    return;
  }
  order.some_synced = now_;
  std::array<Time, warp_size> known{};
  for (const unsigned lane : sim::each(lanes))
    for (unsigned other = 0; other < warp_size; ++other)
      known[other] =
          sim::has(lanes, other) ? now_ : std::max(known[other], order.pair_synced[lane][other]);
  for (const unsigned lane : sim::each(lanes)) order.pair_synced[lane] = known;
}

void HappensBefore::arrive(const sim::Warp& warp, Mask lanes, unsigned barrier) {
  const Thread any = Thread::of(warp, 0);
  if (lanes == warp.alive()) lanes = sim::all_lanes;
  Clocks& arrived = any.block.arrived[barrier];
  arrived.known.join(Past(any).of(lanes, now_));
  arrived.join(any.order.common);
  gather(arrived, any.order, lanes);
}

void HappensBefore::open(const sim::Synchronization& event) {
  auto& block = event.block.shadow.get<BlockOrder>();
  if (!event.whole_block) {
    const Clocks arrived = std::exchange(block.arrived[event.number], {});
    for (const sim::Warp& warp : event.block.warps())
      scatter(arrived, warp.shadow.get<WarpOrder>(), event.participants[warp.index()],
              warp.alive());
    return;
  }
  block.synced = now_;
  for (const sim::Warp& warp : event.block.warps()) {
    auto& order = warp.shadow.get<WarpOrder>();
    if (!std::exchange(order.news_for_block, false)) continue;
    block.common.join(std::exchange(order.common, {}));
    gather(block.common, order, sim::all_lanes);
    for (WarpOrder::Thread& thread : order.threads) thread.known = {};
    order.news_for_warp = 0;
  }
}

Channels& HappensBefore::channels_of(const sim::Access& access) {
  return access.region.is_global() ? channels_
                                   : access.region.owner->shadow.get<BlockOrder>().channels;
}

Offer HappensBefore::read(const sim::Access& access, const Thread& thread, const Role& role) {
  const Key place = place_key(access, thread.lane);
  const Channels& channels = channels_of(access);
  const auto channel = channels.find(place);
  if (channel != channels.end() && !is_morally_strong_with_last(channel->second, access)) return {};
  if (role.observes) own_clocks(thread.order, thread.lane).known.raise(place, ++now_);
  Offer offer;
  if (channel != channels.end()) {
    offer.to_device = channel->second.to_device;
    const auto& to_blocks = channel->second.to_blocks;
    if (const auto own = to_blocks.find(access.warp.block().index()); own != to_blocks.end())
      offer.to_block = own->second;
  }
  const bool is_ticket = takes_ticket(access, thread.lane, role);
  if (is_ticket && !thread.order.threads.empty())
    thread.order.ticket.join(thread.order.threads[thread.lane].released.to_block,
                             Ordering::unfenced_ticket);
  if (offer.empty() && !sim::acquires(access.op.order)) return {};

  WarpOrder::Thread& own = own_clocks(thread.order, thread.lane);
  own.observed.join(offer);
  Offer& here = own.observed_at[place];
  here.join(offer);
  if (sim::acquires(access.op.order)) acquire(own.known, here, access.op.scope);
  if (is_ticket) {
    acquire(own.known, offer, Scope::device, Ordering::unfenced_ticket);
    acquire(thread.order.ticket, offer, Scope::device, Ordering::unfenced_ticket);
  } else if (!takes_lock(access, thread.lane)) {
    acquire(own.known, offer, Scope::device, Ordering::unfenced_flag);
  }
  return offer;
}

void HappensBefore::write(const sim::Access& access, const Thread& thread, const Roles& roles) {
  const Op& op = access.op;
  const Key place = place_key(access, thread.lane);
  if (sim::releases(op.order))
    release(own_clocks(thread.order, thread.lane).released_at[place],
            Past(thread).of(sim::bit(thread.lane), ++now_), op.scope);
  Offer offer = thread.block.common.released;
  offer.join(thread.order.common.released);
  if (!thread.order.threads.empty()) {
    const WarpOrder::Thread& own = thread.order.threads[thread.lane];
    offer.join(own.released);
    if (const auto here = own.released_at.find(place); here != own.released_at.end())
      offer.join(here->second);
  }

  Channels& channels = channels_of(access);
  if (offer.empty() && !roles.has_block_scope && !channels.contains(place)) return;
  regions_with_channels_.insert(&access.region);
  Channel& channel = channels[place];
  if (op.kind != Op::atomic || !is_morally_strong_with_last(channel, access)) channel = {};
  channel.last_block = access.warp.block().index();
  channel.last_scope = op.scope;
  channel.to_device.join(offer.to_device);
  if (!offer.empty()) channel.to_blocks[channel.last_block].join(offer.to_block);
}

void HappensBefore::overwrite(const sim::Access& access) {
  if (regions_with_channels_.empty() || !regions_with_channels_.contains(&access.region)) return;
  Channels& channels = channels_of(access);
  for (const unsigned lane : sim::each(access.lanes)) channels.erase(place_key(access, lane));
}

}  // namespace lab::analyses
