#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "simulator/cluster.hpp"

namespace lab::sim {

// A launch in progress. Clusters start in order, and each runs to its end unless it waits for
// another. Pausing changes nothing about what runs when.
class Execution {
 public:
  Execution(Machine& machine, Launch& launch);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution();

  // Runs until the launch ends, or else until an observer calls Warp::pause().
  std::optional<Outcome> resume();
  std::span<const std::unique_ptr<Cluster>> resident_clusters() const { return resident_; }

 private:
  void choose_cluster();
  void start_cluster();
  Block::Status advance(Cluster& cluster);
  std::uint64_t sample_size() const;
  void retire(std::size_t slot);
  bool is_worth_sharing();
  void check_size() const;
  void report_progress();

  Machine& machine_;
  Launch& launch_;
  protocol::Schedule& schedule_;
  std::size_t capacity_;
  std::uint64_t planned_;
  std::uint64_t started_ = 0;
  std::uint64_t progress_at_ = 0;
  std::uint64_t waits_ = 0;
  std::size_t turn_ = 0;
  unsigned paired_turns_ = 0;  // That are left, before a third block may start.
  bool paused_ = false;
  std::optional<bool> is_independent_;
  std::uint64_t reported_at_ = 0;
  std::vector<std::unique_ptr<Cluster>> resident_;
  std::unique_ptr<Cluster> spare_;  // Reusing a block keeps its memory in the host's cache.
};

}  // namespace lab::sim
