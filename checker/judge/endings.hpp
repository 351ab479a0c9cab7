// Explains why a learner's process ended before its time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.hpp"
#include "protocol/report.hpp"
#include "support/process.hpp"

namespace lab::judge {

using protocol::Crash;

Finding explain(const support::Ending& ending, const Crash& crash);
Finding interference();  // For one that wrote into the lab's channel.

}  // namespace lab::judge
