#pragma once

#include <map>
#include <optional>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Threads may take a lock in any order, and the race detector sees only one. This finds what the
// other order would show: no fence after the first holder's taking, or before the last's freeing.
class Locks : public sim::Observer {
 public:
  explicit Locks(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_synchronization(const sim::Synchronization& event) override;
  void on_access(const sim::Access& access) override;

 private:
  using Fence = std::optional<sim::Scope>;

  struct Lock {
    const sim::Region* region;
    std::uint64_t block;  // For one in shared memory.
    std::size_t offset;
    std::uint32_t free_value;
    auto operator<=>(const Lock&) const = default;
  };

  // An access by a lock's holder.
  struct Guarded {
    const sim::Op* op;
    const sim::Op* taken_at;
    std::uint64_t block;
    unsigned thread;
    std::uint64_t phase;
    Fence acquired;
  };

  struct Hold {
    Lock lock;
    const sim::Op* taken_at;
    Fence acquired;
    std::optional<Diagnostic> unreleased = {};  // To report, unless a fence comes first.
    sim::Scope release_needed = sim::Scope::block;
  };

  struct Holds {
    std::map<unsigned, std::vector<Hold>> by_thread;
    std::uint64_t phase = 0;  // Barriers passed.
  };

  void fence(Hold& hold, sim::Order order, sim::Scope scope);
  void guard(const sim::Access& access, unsigned lane, Hold& hold, std::uint64_t phase);

  Diagnostics& diagnostics_;
  bool has_locks_ = false;
  // The least fenced load, and the least fenced write, of each address.
  std::map<std::tuple<Lock, sim::Address, bool>, Guarded> guarded_;
};

}  // namespace lab::analyses
