#pragma once

#include <memory>
#include <vector>

#include "analyses/checks.hpp"
#include "analyses/finding.hpp"
#include "analyses/initialisation.hpp"
#include "analyses/races/detector.hpp"

namespace lab::runtime {

// All that the runtime knows of the observers that look for mistakes in kernels.
class KernelChecks {
 public:
  KernelChecks(analyses::Diagnostics& diagnostics, analyses::Findings& /*findings*/, bool sampling)
      : observers_(analyses::kernel_checks(diagnostics, sampling)) {}

  const std::vector<std::unique_ptr<sim::Observer>>& observers() const { return observers_; }

  static void ignore_races(const sim::Region& region) { analyses::RaceDetector::ignore(region); }
  static void forget_writes(const sim::Region& region) { analyses::Initialisation::forget(region); }

 private:
  std::vector<std::unique_ptr<sim::Observer>> observers_;
};

}  // namespace lab::runtime
