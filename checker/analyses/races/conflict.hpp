#pragma once

#include <optional>

#include "analyses/diagnostics.hpp"
#include "analyses/races/happens_before.hpp"

namespace lab::analyses {

// Two threads' accesses of one place, at least one of them a write.
struct Conflict {
  struct Side {
    const sim::Op& op;
    const Role& role;
  };

  const Record& record;  // Of the earlier.
  const sim::Access& access;
  const Thread& thread;
  std::size_t offset;
  Side earlier;
  Side later;
  HappensBefore::Answer order;
  std::span<const Record> history;  // All that is known of the place.
  bool same_value;                  // The later stores what an unordered store has stored.

  bool same_block() const { return record.block == std::uint32_t(access.warp.block().index()); }
  bool same_warp() const { return same_block() && record.warp == access.warp.index(); }
  bool either(sim::Op::Kind kind) const { return earlier.op.kind == kind || later.op.kind == kind; }
  bool involves_read_only() const {
    return ((earlier.op.traits | later.op.traits) & sim::Op::read_only) != 0;
  }
  // Both are strong, and each one's scope holds the other's thread.
  bool in_scope() const {
    return earlier.op.is_strong() && later.op.is_strong() &&
           (same_block() || std::min(earlier.op.scope, later.op.scope) != sim::Scope::block);
  }
};

// A race that cards make harmless, and that right programs have. docs/simulator.md lists them.
struct Exemption {
  const char* name;
  bool (*covers)(const Conflict&);
  std::optional<Id> note = {};
};
std::span<const Exemption> all_exemptions();
const Exemption* exemption_for(const Conflict& conflict);

// The model takes `volatile` for a relaxed atomic. The lab does only where it is used as a flag.
bool is_volatile_data(const Conflict& conflict);

// A wait for another thread, kept so that a race can be explained.
struct Wait {
  const sim::Op* read = nullptr;
  Record waiter{};
  Record write{};  // That it saw.
  Offer offer;
};
struct Waits {
  Wait latest;
  Wait latest_released;  // Of those that had something to acquire.
};
struct BlockWaits : Waits {
  std::map<unsigned, Waits> by_thread;
  std::array<Time, 2> fenced_at{};  // With any scope, and with more than the block's.
};

// For each warp of a block, a bit for each barrier with a count.
struct NamedBarrierUse {
  using Warps = std::array<std::uint16_t, protocol::card::threads_per_block / sim::warp_size>;
  Warps arrived{};
  Warps waited{};
};

// For Diagnostics::first(), with the program: some race in it has been reported.
inline constexpr int any_race = -1000;

void report_race(const Conflict& conflict, Diagnostics& diagnostics);
void report_note(Id id, const Conflict& conflict, Diagnostics& diagnostics);

}  // namespace lab::analyses
