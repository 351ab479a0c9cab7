#pragma once

#include "analyses/finding.hpp"
#include "analyses/history.hpp"
#include "analyses/ordering.hpp"

namespace lab::analyses {

// Finds two threads that reach the same memory, at least one to change it, in no fixed order.
class Races : public sim::Observer {
 public:
  explicit Races(Findings& findings) : findings_(findings) {}
  // For a buffer that nothing may write, where any write is reported by other means.
  static void ignore(const sim::Region& region);

  void on_launch(const sim::Launch&) override { ordering_.start_launch(); }
  void on_block_start(const sim::Block& block) override { ordering_.start_block(block); }
  void on_barrier_release(const sim::Block& block) override { ordering_.barrier(block); }
  void on_exchange(const sim::Exchange& exchange) override { ordering_.exchange(exchange); }
  void on_fence(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override {
    ordering_.fence(warp, op.scope, lanes);
  }
  void on_access(const sim::Access& access) override;

 private:
  bool list(const sim::Access& access, History& history, const Record& record) const;
  void visit(const sim::Access& access, unsigned lane, std::size_t offset, Cell& cell,
             Record record, Time settled);
  bool races(const Record& earlier, const sim::Access& access, unsigned lane) const;
  void report(const Record& earlier, const sim::Access& access, unsigned lane, std::size_t offset);

  Findings& findings_;
  Ordering ordering_;
};

}  // namespace lab::analyses
