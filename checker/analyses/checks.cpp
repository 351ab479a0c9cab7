#include "analyses/checks.hpp"

#include "analyses/accumulators.hpp"
#include "analyses/active_mask.hpp"
#include "analyses/barriers.hpp"
#include "analyses/bounds.hpp"
#include "analyses/initialisation.hpp"
#include "analyses/misuses.hpp"
#include "analyses/named_barriers.hpp"
#include "analyses/non_finite.hpp"
#include "analyses/races/detector.hpp"
#include "analyses/races/flights.hpp"
#include "analyses/races/lifetimes.hpp"
#include "analyses/races/locks.hpp"
#include "analyses/races/proxy_fences.hpp"
#include "analyses/shared_aliases.hpp"

namespace lab::analyses {

std::vector<std::unique_ptr<sim::Observer>> fault_checks(Diagnostics& diagnostics) {
  std::vector<std::unique_ptr<sim::Observer>> checks;
  checks.push_back(std::make_unique<Bounds>(diagnostics));
  checks.push_back(std::make_unique<Barriers>(diagnostics));
  checks.push_back(std::make_unique<Misuses>(diagnostics));
  return checks;
}

std::vector<std::unique_ptr<sim::Observer>> kernel_checks(Diagnostics& diagnostics, bool sampling) {
  std::vector<std::unique_ptr<sim::Observer>> checks = fault_checks(diagnostics);
  const auto add = [&]<class... Check>() {
    (checks.push_back(std::make_unique<Check>(diagnostics)), ...);
  };
  add.operator()<NamedBarriers, Accumulators>();
  auto detector = std::make_unique<RaceDetector>(diagnostics);
  const HappensBefore& order = detector->order();
  checks.push_back(std::make_unique<Lifetimes>(diagnostics, order));
  checks.push_back(std::move(detector));
  checks.push_back(std::make_unique<Flights>(diagnostics, order));
  checks.push_back(std::make_unique<ProxyFences>(diagnostics, order));
  // Locks comes after the race detector, so that a race which did happen is the one described.
  add.operator()<Locks, ActiveMask, SharedAliases>();
  if (!sampling) add.operator()<Initialisation, NonFinite>();
  return checks;
}

}  // namespace lab::analyses
