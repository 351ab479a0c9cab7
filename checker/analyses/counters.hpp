#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "protocol/counters.hpp"
#include "simulator/observer.hpp"

namespace lab::analyses {

using protocol::Counts;

unsigned bank_conflicts(const sim::Access& access);  // Of a load or a store of shared memory.

// Counts what each source line of a launch did. A sample of blocks is scaled to the whole grid.
class Counters : public sim::Observer {
 public:
  const std::vector<Counts>& by_source() const { return by_source_; }
  const Counts& total() const { return total_; }

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_signal(const sim::Signal& signal) override;
  void on_product(const sim::Warp& warp, const sim::Op& op) override;
  void on_divergence(const sim::Warp& warp, const sim::Op& op, sim::Mask taken) override;
  void on_synchronization(const sim::Synchronization& event) override;

 private:
  void count_global(const sim::Access& access, Counts& counts);

  std::uint64_t launches_ = 0;
  double sectors_in_reach_ = 0;  // Of the buffers that this launch has touched.
  std::vector<Counts> by_source_;
  std::vector<bool> loads_global_;  // By op.
  Counts total_;
};

}  // namespace lab::analyses
