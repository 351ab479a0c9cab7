#pragma once

#include <memory>

#include "simulator/block.hpp"
#include "simulator/pattern.hpp"
#include "simulator/watchdog.hpp"

namespace lab::sim {

// Blocks that run at the same time, and can reach each other's shared memory. In most launches a
// cluster is one block.
class Cluster {
 public:
  Cluster(Machine& machine, Launch& launch);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  const Dim3& coordinates() const { return coordinates_; }
  const Phased& barrier() const { return barrier_; }
  ShadowState shadow;

  Pattern& pattern(std::uint32_t pc) {
    if (!patterns_[pc]) patterns_[pc] = std::make_unique<Pattern>();
    return *patterns_[pc];
  }
  void open_barrier();  // If every thread has arrived or exited.
  // Something has happened that a stalled thread may be waiting for.
  void note_progress() { ++progress_; }
  std::uint64_t progress() const { return progress_; }

  void start(std::uint64_t index);
  Block::Status run_round();  // Gives each block one round. It is never `stalled`.
  // After a round, when no block has finished for so many steps. It may end the launch. One that
  // `waits` for others is left to its caller, who knows them.
  void check_progress(std::uint64_t steps, bool waits);
  bool is_endless() const { return watchdog_.is_endless(); }
  [[noreturn]] void abort(Hazard::Kind why, std::uint64_t steps = 0);

 private:
  void check_stalls();

  Launch& launch_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Dim3 coordinates_;
  Phased barrier_;
  std::vector<std::unique_ptr<Pattern>> patterns_;  // By op.
  Watchdog watchdog_;
  std::size_t turn_ = 0;
  std::size_t busiest_ = 0;
  unsigned statuses_ = 0;  // A bit for each that this round has seen.
  std::uint64_t progress_ = 0;
  std::uint64_t idle_since_ = 0;  // The progress then.
  unsigned idle_rounds_ = 0;
};

}  // namespace lab::sim
