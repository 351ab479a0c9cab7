#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Whether it is a barrier for a number of threads, rather than for the whole block.
bool has_count(const sim::Op& op, const sim::Program& program);

// Finds a barrier whose count is not that of the threads that come to it.
class NamedBarriers : public sim::Observer {
 public:
  explicit NamedBarriers(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_synchronization(const sim::Synchronization& event) override;

 private:
  void check_arrival(const sim::Synchronization& event);

  Diagnostics& diagnostics_;
  bool has_counts_ = false;
  bool has_flags_ = false;  // Then warps may take turns by some other means.
};

}  // namespace lab::analyses
