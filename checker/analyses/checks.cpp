#include "analyses/checks.hpp"

#include "analyses/active_mask.hpp"
#include "analyses/barriers.hpp"
#include "analyses/bounds.hpp"
#include "analyses/initialisation.hpp"
#include "analyses/named_barriers.hpp"
#include "analyses/non_finite.hpp"
#include "analyses/races/detector.hpp"
#include "analyses/races/locks.hpp"
#include "analyses/shared_aliases.hpp"

namespace lab::analyses {

std::vector<std::unique_ptr<sim::Observer>> kernel_checks(Diagnostics& diagnostics, bool sampling) {
  std::vector<std::unique_ptr<sim::Observer>> checks;
  const auto add = [&]<class... Check>() {
    (checks.push_back(std::make_unique<Check>(diagnostics)), ...);
  };
  // Locks comes after the race detector, so that a race which did happen is the one described.
  add.operator()<Bounds, Barriers, NamedBarriers, RaceDetector, Locks, ActiveMask, SharedAliases>();
  if (!sampling) add.operator()<Initialisation, NonFinite>();
  return checks;
}

}  // namespace lab::analyses
