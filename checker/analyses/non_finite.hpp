#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Follows each infinity and NaN from where it is born, and says where that was if it reaches
// global memory. Right code often makes them on the way, as 1 / (1 + expf(100)) does.
class NonFinite : public sim::Observer {
 public:
  struct Birth {
    const sim::Op* op;
    Diagnostic diagnostic;
    const Birth* parent;  // The infinity that a NaN came of.
  };

  explicit NonFinite(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  void on_launch(const sim::Launch& /*launch*/) override { has_births_ = false; }
  void on_block_start(const sim::Block& block) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_non_finite(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes,
                     const sim::Lanes& results) override;
  void on_exchange(const sim::Exchange& exchange) override;
  void on_access(const sim::Access& access) override;

 private:
  void report(const Birth& birth, const std::optional<Site>& stored_at);

  Diagnostics& diagnostics_;
  bool has_births_ = false;  // In this launch.
};

}  // namespace lab::analyses
