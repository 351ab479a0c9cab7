#pragma once

#include <map>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Finds __activemask() trusted to name lanes that have parted. The simulator has them meet again
// where the branch ends, as a card mostly does, but nothing promises it.
class ActiveMask : public sim::Observer {
 public:
  explicit ActiveMask(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_divergence(const sim::Warp& warp, const sim::Op& op, sim::Mask taken) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_exchange(const sim::Exchange& exchange) override;
  void on_synchronization(const sim::Synchronization& event) override;

 private:
  void check(const sim::Warp& warp, const sim::Op& op, unsigned lane, sim::Mask counted_on);

  Diagnostics& diagnostics_;
  std::map<const sim::Op*, const sim::Op*> trusting_;  // A collective, and where its mask is from.
};

}  // namespace lab::analyses
