#include "analyses/checks.hpp"

namespace lab::analyses {

std::vector<std::unique_ptr<sim::Observer>> kernel_checks(Diagnostics& /*diagnostics*/,
                                                          bool /*sampling*/) {
  return {};
}

}  // namespace lab::analyses
