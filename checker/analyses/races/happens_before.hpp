// The causality order of PTX's memory model, for each thread.
#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "analyses/races/history.hpp"
#include "analyses/races/knowledge.hpp"
#include "analyses/races/roles.hpp"

namespace lab::analyses {

// What a release pattern offers: to its own block, and with a wider scope to every thread.
struct Offer {
  Knowledge to_block;
  Knowledge to_device;

  bool empty() const { return to_block.empty() && to_device.empty(); }
  void join(const Offer& other, Ordering from = Ordering::by_the_model) {
    to_block.join(other.to_block, from);
    to_device.join(other.to_device, from);
  }
};

// Of a thread, or what the threads of a warp or a block have in common since they last met.
struct Clocks {
  Knowledge known;
  Offer released;  // By a fence. The next strong write carries it.
  Offer observed;  // By a strong read. The next fence acquires it.

  bool empty() const { return known.empty() && released.empty() && observed.empty(); }
  void join(const Clocks& other, Ordering fences_from = Ordering::by_the_model) {
    known.join(other.known);
    released.join(other.released, fences_from);
    observed.join(other.observed, fences_from);
  }
};

// Barriers and __syncwarp() are by far the most common, so they are plain times, and the vector
// clocks stay empty in a kernel that has nothing else.
struct WarpOrder {
  struct Thread : Clocks {
    // A pattern may also be two accesses of one place, with no fence.
    std::map<VectorClock::Key, Offer> released_at;
    std::map<VectorClock::Key, Offer> observed_at;
  };

  Time all_synced = 0;
  Time some_synced = 0;
  Time exchanged = 0;  // At a shuffle or a vote, which matters only to the exemptions,
  Knowledge ticket;    // as does what some lane's ticket stands for, until the next.
  std::array<std::array<Time, sim::warp_size>, sim::warp_size> pair_synced{};
  Clocks common;
  std::vector<Thread> threads;  // Empty until one has a clock of its own.
  sim::Mask news_for_warp = 0;  // Lanes with something that `common` lacks.
  bool news_for_block = false;
};

// The releases that the value at one place carries: its writer's, and those of the atomics since.
struct Channel {
  Knowledge to_device;
  std::unordered_map<std::uint64_t, Knowledge> to_blocks;
  std::uint64_t last_block = 0;
  sim::Scope last_scope = sim::Scope::device;
};
using Channels = std::unordered_map<VectorClock::Key, Channel>;

struct BlockOrder {
  Time started = 0;
  Time synced = 0;
  Clocks common;
  std::map<unsigned, Clocks> arrived;  // At each barrier that is for only some threads.
  Channels channels;                   // In its shared memory.
};

// One lane of a warp, about to make an access.
struct Thread {
  const sim::Warp& warp;
  WarpOrder& order;
  BlockOrder& block;
  unsigned lane;

  static Thread of(const sim::Warp& warp, unsigned lane) {
    return {warp, warp.shadow.get<WarpOrder>(), warp.block().shadow.get<BlockOrder>(), lane};
  }
};

// The lanes of an earlier access that program order, barriers and __syncwarp() leave unordered.
inline sim::Mask unsynced_lanes(const Record& earlier, const Thread& thread) {
  if (earlier.block != std::uint32_t(thread.warp.block().index())) return earlier.lanes;
  if (earlier.time < thread.block.synced) return 0;
  if (earlier.warp != thread.warp.index()) return earlier.lanes;
  if (earlier.time < thread.order.all_synced) return 0;
  sim::Mask lanes = earlier.lanes & ~sim::bit(thread.lane);
  if (earlier.time < thread.order.some_synced)
    for (const unsigned other : sim::each(lanes))
      if (earlier.time < thread.order.pair_synced[thread.lane][other]) lanes &= ~sim::bit(other);
  return lanes;
}

// Those of `lanes` whose access the clock does not cover.
sim::Mask unknown_lanes(const Record& earlier, sim::Mask lanes, const VectorClock& clock);

// Whether an atomic takes a lock if it finds it free.
bool takes_lock(const sim::Access& access, unsigned lane);

class HappensBefore {
 public:
  struct Answer {
    Ordering ordering;
    unsigned lane;  // Of the earlier access: one that is ordered no better.
  };

  Time now() const { return now_; }
  // `access` is the thread's, and overlaps the earlier one.
  static Answer order(const Record& earlier, const Thread& thread, const sim::Access& access);

  // Those of an earlier event's lanes that the thread does not come after.
  static sim::Mask unordered_lanes(const Record& earlier, const Thread& thread);
  // Mostly the thread is itself one of those lanes, and then no clock is needed.
  static bool follows_any(const Record& earlier, const Thread& thread) {
    return unsynced_lanes(earlier, thread) != earlier.lanes ||
           unordered_lanes(earlier, thread) != earlier.lanes;
  }

  Record record(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) const {
    return {.time = now_,
            .block = std::uint32_t(warp.block().index()),
            .pc = warp.pc(op),
            .warp = warp.index(),
            .same_value = false,
            .lanes = lanes};
  }
  Knowledge past_of(const sim::Warp& warp, sim::Mask lanes) const;

  void start_launch();
  void start_block(const sim::Block& block);
  void synchronize(const sim::Synchronization& event);
  void signal(const sim::Signal& signal);
  void exchange(const sim::Warp& warp);
  // The two sides of a strong access, before and after it is checked. The first returns what the
  // value carries.
  Offer read(const sim::Access& access, const Thread& thread, const Role& role);
  void write(const sim::Access& access, const Thread& thread, const Roles& roles);
  void overwrite(const sim::Access& access);  // By a weak store.
  void tick() { ++now_; }

 private:
  Channels& channels_of(const sim::Access& access);
  void fence(const sim::Warp& warp, sim::Mask lanes, sim::Order order, sim::Scope scope);
  void sync_lanes(const sim::Warp& warp, sim::Mask lanes);
  void arrive(const sim::Warp& warp, sim::Mask lanes, unsigned barrier);
  void open(const sim::Synchronization& event);

  Time now_ = 0;
  Channels channels_;
  std::unordered_set<const sim::Region*> regions_with_channels_;
};

}  // namespace lab::analyses
