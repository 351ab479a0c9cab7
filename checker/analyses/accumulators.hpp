#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Finds a use of a wgmma's registers before the wait for it. A move is no use: the compiler adds
// its own, and the assembler removes them.
class Accumulators : public sim::Observer {
 public:
  explicit Accumulators(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_launch(const sim::Launch& launch) override {
    has_products_ = launch.program->has_descriptors;
  }
  void on_block_start(const sim::Block& block) override;
  void on_completion(const sim::Completion& completion) override;
  void on_signal(const sim::Signal& signal) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_access(const sim::Access& access) override;

 private:
  void check(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes,
             std::span<const sim::Reg> registers, bool writes);

  Diagnostics& diagnostics_;
  bool has_products_ = false;
};

}  // namespace lab::analyses
