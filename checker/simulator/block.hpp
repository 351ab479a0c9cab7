#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "simulator/hazard.hpp"
#include "simulator/warp.hpp"

namespace lab::sim {

// What __syncthreads_count, _and and _or give back.
enum class BarrierVote : std::uint8_t { count, all, any };

constexpr std::uint64_t barrier_result(BarrierVote kind, unsigned arrived, unsigned votes) {
  if (kind == BarrierVote::count) return votes;
  return kind == BarrierVote::all ? votes == arrived : votes != 0;
}

class Cluster;

class Block {
 public:
  static constexpr unsigned barrier_count = 16;

  Block(Machine& machine, Launch& launch, Cluster& cluster, unsigned rank);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  std::uint64_t index() const { return index_; }
  const Dim3& coordinates() const { return coordinates_; }
  const Launch& launch() const { return launch_; }
  const std::vector<Warp>& warps() const { return warps_; }
  const std::vector<Region>& shared() const { return shared_; }
  const Cluster& cluster() const { return cluster_; }
  unsigned rank() const { return rank_; }  // In its cluster.
  bool has_exited() const { return living_ == 0 && !paused_round_; }
  const std::deque<Mbarrier>& mbarriers() const { return mbarriers_; }
  const Warpgroup& warpgroup(const Warp& warp) const {
    return warpgroups_[warp.index() / Warpgroup::warps];
  }
  ShadowState shadow;

  Machine& machine() { return machine_; }
  Launch& launch() { return launch_; }
  Cluster& cluster() { return cluster_; }
  std::vector<Warp>& warps() { return warps_; }
  Warpgroup& warpgroup(const Warp& warp) { return warpgroups_[warp.index() / Warpgroup::warps]; }
  Region* shared_near(Address address);  // Of this block.
  Mbarrier& add_mbarrier(const Region& region, std::size_t offset);
  Mbarrier* mbarrier(const Region& region, std::size_t offset);  // Null if those bytes hold none.
  unsigned spare_registers = 0;  // For each lane of a warp. setmaxnreg has given them up.
  // `expected` is 0 for a barrier of all the threads that have not exited.
  struct Arrival {
    const Op* op;
    unsigned threads;
    unsigned places;  // In the count: a whole warp takes 32, however few of its threads are left.
    unsigned expected;
    unsigned votes;
    bool waits;
  };
  void arrive(unsigned id, const Arrival& arrival);
  void exited(unsigned threads) { living_ -= threads; }

  enum Status : std::uint8_t { running, waiting, stalled, paused, finished };
  void start(const Dim3& coordinates);
  Status run_round();  // Gives each warp one turn.
  const Warp& busiest_warp() const;

 private:
  struct Barrier {
    unsigned arrived = 0;
    unsigned places = 0;
    unsigned waiting = 0;
    unsigned expected = 0;
    unsigned votes = 0;
    const Op* op = nullptr;  // Of the last to arrive.
  };

  struct Round {
    std::size_t warp = 0;
    std::uint64_t steps_before = 0;
    bool polling = false;
    bool busy = false;
    bool stalled = false;
  };

  bool release_barriers();
  void finish();

  Machine& machine_;
  Launch& launch_;
  Cluster& cluster_;
  unsigned rank_;
  std::vector<std::byte> shared_bytes_;
  std::vector<Region> shared_;
  std::vector<Warp> warps_;
  std::uint64_t index_ = 0;
  Dim3 coordinates_;
  unsigned living_ = 0;
  std::size_t busiest_ = 0;  // The last warp that was interrupted.
  bool descends_ = false;    // In this round, the last warp goes first.
  std::optional<Round> paused_round_;
  std::array<Barrier, barrier_count> barriers_{};
  std::deque<Mbarrier> mbarriers_;
  std::vector<Warpgroup> warpgroups_;
};

}  // namespace lab::sim
