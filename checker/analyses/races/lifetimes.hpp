#pragma once

#include "analyses/diagnostics.hpp"
#include "analyses/races/happens_before.hpp"

namespace lab::analyses {

// Finds a use of an mbarrier that may come before its initialisation or its phase, and a use of
// another block's shared memory that may come before that block starts, or after it exits.
class Lifetimes : public sim::Observer {
 public:
  Lifetimes(Diagnostics& diagnostics, const HappensBefore& order)
      : diagnostics_(diagnostics), order_(order) {}

  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_signal(const sim::Signal& signal) override;

 private:
  void check_initialized(const sim::Signal& signal);
  void check_wait(const sim::Signal& wait);
  void visit(const sim::Warp& warp, const sim::Op& op, const sim::Region& region, Record record);
  void report(Id id, const sim::Warp& warp, const Record& record, const sim::Region& region);

  Diagnostics& diagnostics_;
  const HappensBefore& order_;
};

}  // namespace lab::analyses
