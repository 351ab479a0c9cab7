#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "simulator/cluster.hpp"
#include "simulator/launch.hpp"
#include "simulator/warp.hpp"

namespace lab::protocol {
enum class Id : std::uint16_t;
enum class Advice : std::uint16_t;
}  // namespace lab::protocol

namespace lab::sim {

// What an access by asynchronous work adds. Observers see it when the work starts.
struct AsyncAccess {
  SharedWork work;
  // If one thread started it all. The access's lanes are then only pieces of it.
  std::optional<unsigned> issuer = {};

  // What a store copies. The rest of each piece is filled.
  const Region* source = nullptr;
  Lanes source_offsets = {};
  std::array<std::uint8_t, warp_size> source_bytes = {};

  // Each piece of a product's operand is in some rows of A, or columns of B.
  bool is_b = false;
  unsigned lines = 0;
  std::array<std::uint16_t, warp_size> first_line = {};
};

// One warp's load, store or atomic, just before it happens. All its lanes are within one region;
// an instruction that reaches several gives one event for each.
struct Access {
  const Warp& warp;
  const Op& op;
  const Region& region;
  Mask lanes;
  const Lanes& offsets;     // Into the region.
  bool contiguous;          // All lanes take part, each just after the one before.
  const std::byte* stored;  // What a store writes, op.bytes() for each lane.
  const AsyncAccess* async = nullptr;
  const Pattern* pattern = nullptr;  // If it is known.

  std::uint64_t first_offset() const { return offsets[first_lane(lanes) % warp_size]; }
  // Calls visit(offset, bytes) on all that it reaches, in few pieces if it can.
  template <class Visit>
  void each_run(Visit visit) const {
    if (contiguous) return void(visit(offsets[0], std::size_t{op.bytes()} * warp_size));
    if (pattern && pattern->run_count != 0)
      for (const Pattern::Run& run : pattern->runs())
        visit(first_offset() + std::uint64_t(run.start), std::size_t{run.bytes});
    else
      for (const unsigned lane : each(lanes)) visit(offsets[lane], std::size_t{op.bytes()});
  }

  unsigned thread_lane(unsigned lane) const { return async ? async->issuer.value_or(lane) : lane; }
  bool is_skipped() const {
    return warp.launch().schedule.skips_shared && region.kind == Region::shared && !op.is_strong();
  }
};

// An access that does not happen, as seen by the first lane that makes it.
struct BadAccess {
  enum Why : std::uint8_t { out_of_bounds, freed, misaligned, no_such_memory, read_only };
  const Warp& warp;
  const Op& op;
  Why why;
  unsigned lane;
  const Region* region;  // The nearest, if any.
  Address address;       // In the same space as the region's base.
  std::size_t size;  // Of the region, or of the local array, which `address` is then relative to.
};

// Lanes that have met at a shuffle, a vote or the like, before their results are written.
struct Exchange {
  const Warp& warp;
  const Op& op;
  Mask lanes;  // Those at this op; others may have come by another.
  const Collective& collective;
};

// A fence, a __syncwarp(), or one half of a barrier: threads release as they arrive there, and
// those that wait acquire together when it opens.
struct Synchronization {
  enum Object : std::uint8_t { fence, warp, barrier };

  Object object;
  Order order;
  Scope scope = Scope::block;
  const Block& block;
  const Op& op;
  unsigned first_warp = 0;
  std::span<const Mask> participants;  // The lanes of each warp, from the first on.
  unsigned number = 0;                 // Of a barrier.
  bool whole_block = false;            // It is for every thread that has not exited.

  bool is_arrival() const { return object == barrier && order == Order::release; }
  bool is_opening() const { return object == barrier && order == Order::acquire; }
  // All but an opening are of one warp.
  const Warp& only_warp() const { return block.warps()[first_warp]; }
};

// Lanes of a warp use an mbarrier, their cluster's barrier, or what orders asynchronous work.
struct Signal {
  enum Kind : std::uint8_t {
    initialization,
    arrival,     // In `phase`. Work that an mbarrier is to count arrives as it starts.
    wait,        // That has seen `phase` complete, which is -1 for a new mbarrier.
    group_wait,  // For copies. Their completions follow.
    proxy_fence,
  };

  Kind kind;
  const Warp& warp;
  const Op& op;
  Mask lanes;
  const Phased* object = nullptr;
  std::int64_t phase = 0;
  const Mbarrier* barrier = nullptr;  // If the object is one.
};

// Asynchronous work has ended. Only those know it who wait for that phase of the object or, if
// there is none, the lanes themselves.
struct Completion {
  const AsyncWork& work;
  Mask lanes;
  bool only_reads = false;
  const Phased* object = nullptr;
  std::int64_t phase = 0;
};

// An instruction is used against the manual's rules.
struct Misuse {
  const Warp& warp;
  const Op& op;
  unsigned lane;
  protocol::Id id;
  std::map<std::string, std::int64_t> figures = {};
  const Region* region = nullptr;  // What {element} names.
  std::int64_t offset = 0;
  const Op* other = nullptr;
  const char* other_label = "";
  protocol::Advice advice = {};
};

// A copy or a fill by the runtime. A side with no region is the host's own memory.
struct Transfer {
  const Region* from;
  std::size_t from_offset;
  const Region* to;
  std::size_t to_offset;
  std::size_t bytes;
  const HostStack& called_at;
  std::optional<int> fill = {};  // The value that a cudaMemset was given.
};

// What one conversion of a thread's printf has read of the thread's stack.
struct Printed {
  const Warp& warp;
  const Op& op;
  unsigned lane;
  const std::string& conversion;
  std::size_t offset;
  std::size_t bytes;  // 0 if the call's values ended before.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_launch(const Launch&) {}
  virtual void on_launch_end(const Launch&) {}
  virtual void on_block_start(const Block&) {}
  virtual void on_block_end(const Block&) {}  // Before the work that it has left is finished.
  virtual void on_access(const Access&) { mute(); }
  virtual void on_bad_access(const BadAccess&) {}
  virtual void on_exchange(const Exchange&) {}
  virtual void on_synchronization(const Synchronization&) {}
  virtual void on_signal(const Signal&) {}
  virtual void on_completion(const Completion&) {}
  virtual void on_product(const Warp&, const Op&) {}  // On the tensor cores.
  virtual void on_misuse(const Misuse&) {}
  virtual void on_divergence(const Warp&, const Op&, Mask /*taken*/) {}  // By only some lanes.
  // Some of an op's results are infinite or NaN. They have not yet replaced its inputs.
  virtual void on_non_finite(const Warp&, const Op&, Mask, const Lanes& /*results*/) {}
  virtual void on_hazard(const Hazard&) {}
  virtual void on_transfer(const Transfer&) {}
  virtual void on_printed(const Printed&) {}
  // printf or malloc has put its result in these bytes.
  virtual void on_supplied(const Region&, std::size_t /*offset*/, std::size_t /*bytes*/) {}
  // Before each op, but only of a warp on which an observer has called trace().
  virtual void on_step(const Warp&, const Op&, Mask) { mute(); }

 protected:
  // From on_access or on_step: it needs no more of that event in this launch.
  void mute() { muted_ = true; }

 private:
  friend struct Machine;
  bool muted_ = false;
};

template <class Call>
void Machine::notify_listeners(std::vector<Observer*>& listeners, Call call) {
  for (auto listener = listeners.begin(); listener != listeners.end();) {
    call(**listener);
    if ((*listener)->muted_) [[unlikely]] {
      (*listener)->muted_ = false;
      listener = listeners.erase(listener);
    } else {
      ++listener;
    }
  }
}

inline void Machine::notify(const Access& access) {
  notify_listeners(access_listeners, [&](Observer& observer) { observer.on_access(access); });
}

inline void Machine::notify_step(const Warp& warp, const Op& op, Mask lanes) {
  notify_listeners(step_listeners, [&](Observer& observer) { observer.on_step(warp, op, lanes); });
}

}  // namespace lab::sim
