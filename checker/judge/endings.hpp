// Explains why a learner's process ended before its time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.hpp"
#include "support/process.hpp"

namespace lab::judge {

// The last words of the simulator's runtime.
struct Crash {
  std::string stopped_for;  // "time", "memory" or "growth", if the runtime itself did it.
  bool null = false;
  std::optional<std::string>
      buffer;  // The device memory that the host touched; it may be nameless.
  bool freed = false;
  std::vector<Location> locations;
};

Finding explain(const support::Ending& ending, const Crash& crash);

}  // namespace lab::judge
