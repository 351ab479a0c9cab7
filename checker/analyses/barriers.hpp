#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Finds threads that do not meet where they should, and kernels that never end.
class Barriers : public sim::Observer {
 public:
  explicit Barriers(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  void on_block_start(const sim::Block& block) override;
  void on_synchronization(const sim::Synchronization& event) override;
  void on_hazard(const sim::Hazard& hazard) override;

 private:
  Diagnostics& diagnostics_;
};

}  // namespace lab::analyses
