// For a trace: the variables that one visit to a line uses, and those that it sets.
#pragma once

#include "analyses/moves.hpp"
#include "inspector/tracker.hpp"

namespace lab::inspector {

using LineTest = std::function<bool(const SourceLine&)>;

std::vector<analyses::Move> variables_used(const Tracker& tracker, const LineTest& is_watched);
// Since those lanes of the warp were last given to the function above.
std::vector<analyses::Move> variables_set(const Tracker& tracker, const sim::Warp& warp,
                                          sim::Mask lanes);

}  // namespace lab::inspector
