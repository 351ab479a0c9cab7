#pragma once

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Puts into words what the simulator itself finds wrong with copies, mbarriers and matrices.
class Misuses : public sim::Observer {
 public:
  explicit Misuses(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void on_misuse(const sim::Misuse& misuse) override;
  void on_hazard(const sim::Hazard& hazard) override;

 private:
  Diagnostics& diagnostics_;
};

}  // namespace lab::analyses
