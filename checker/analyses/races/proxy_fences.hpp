#pragma once

#include "analyses/diagnostics.hpp"
#include "analyses/races/happens_before.hpp"

namespace lab::analyses {

// The copy engine and wgmma reach shared memory by another path than a thread's own stores do. A
// fence.proxy.async must lie between such a store and their use of its bytes.
class ProxyFences : public sim::Observer {
 public:
  ProxyFences(Diagnostics& diagnostics, const HappensBefore& order)
      : diagnostics_(diagnostics), order_(order) {}

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_signal(const sim::Signal& signal) override;

 private:
  void check(const sim::Access& access, std::size_t offset, const Record& write);

  Diagnostics& diagnostics_;
  const HappensBefore& order_;
  bool has_proxy_ = false;
};

}  // namespace lab::analyses
