#pragma once

#include <memory>
#include <vector>

#include "analyses/barriers.hpp"
#include "analyses/bounds.hpp"
#include "analyses/checks.hpp"
#include "analyses/initialisation.hpp"
#include "analyses/races.hpp"

namespace lab::runtime {

// All that the runtime knows of the observers that look for mistakes in kernels.
class KernelChecks {
 public:
  KernelChecks(analyses::Diagnostics& diagnostics, analyses::Findings& findings, bool sampling)
      : observers_(analyses::kernel_checks(diagnostics, sampling)) {
    observers_.push_back(std::make_unique<analyses::Bounds>(findings));
    observers_.push_back(std::make_unique<analyses::Barriers>(findings));
    observers_.push_back(std::make_unique<analyses::Races>(findings));
    if (!sampling) observers_.push_back(std::make_unique<analyses::Initialisation>(findings));
  }

  const std::vector<std::unique_ptr<sim::Observer>>& observers() const { return observers_; }

  static void ignore_races(const sim::Region& region) { analyses::Races::ignore(region); }
  static void forget_writes(const sim::Region& region) { analyses::Initialisation::forget(region); }

 private:
  std::vector<std::unique_ptr<sim::Observer>> observers_;
};

}  // namespace lab::runtime
