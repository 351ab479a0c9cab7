#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Says where an infinity or a NaN came from, if one is then stored in global memory. Right code
// often makes them on the way, as 1 / (1 + expf(100)) does.
class NonFinite : public sim::Observer {
 public:
  explicit NonFinite(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  void on_block_start(const sim::Block& block) override;
  void on_non_finite(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes,
                     const sim::Lanes& results) override;
  void on_access(const sim::Access& access) override;

 private:
  void report(const Diagnostic& birth, const sim::Op& op);

  Diagnostics& diagnostics_;
};

}  // namespace lab::analyses
