#pragma once

#include <vector>

#include "simulator/program.hpp"

namespace lab::sim {

class Cluster;
class Warp;

// Tells a loop that can never end from one that is only long: all that decides the cluster's
// branches has come back to where it was, its counter steps over its end, or it has no way out.
class Watchdog {
 public:
  void watch(const Cluster& cluster, Memory& memory, std::uint64_t steps);  // After each round.
  bool is_endless() const { return is_endless_; }
  // The outermost that the warp keeps going round. Those inside it end every time.
  const Op& endless_loop(const Warp& warp) const;

 private:
  void choose_registers(const Cluster& cluster);
  std::uint64_t hash_of(const Warp& warp) const;
  bool is_as_at_checkpoint(const Cluster& cluster) const;
  bool misses_its_end(const Cluster& cluster) const;

  std::vector<std::uint64_t> executions_;  // Of each op, at the last checkpoint.
  std::vector<bool> ran_;                  // In the span before that.
  std::vector<const Op*> deciding_;        // Of those, the ones that a branch depends on.
  bool has_calls_ = false;
  bool reads_changing_memory_ = false;
  std::vector<std::uint64_t> hashes_;  // Of each warp.
  std::uint64_t memory_hash_ = 0;
  std::uint64_t rounds_ = 0;
  std::uint64_t last_watched_at_ = 0;  // In steps.
  bool is_endless_ = false;
};

}  // namespace lab::sim
