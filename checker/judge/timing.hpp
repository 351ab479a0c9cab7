// Decides whether code is fast enough, from times that may be noisy.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "judge/verdict.hpp"
#include "protocol/card.hpp"

namespace lab::judge {

inline constexpr double estimated_allowance = 2;
inline constexpr double simulated_peak_gb_per_s = protocol::card::peak_gb_per_s;
inline constexpr double simulated_peak_tflop_per_s = protocol::card::peak_tflop_per_s;

// An estimate is coarse, so it is allowed more than a lesson's margin on a card.
inline double margin_for_estimates(double margin, std::optional<double> lessons_own = {}) {
  return lessons_own.value_or(std::max(estimated_allowance, margin + 0.5));
}

double quantile(std::vector<double> samples, double fraction);

enum class Contender : std::uint8_t { solution, learner };
using TakeSample = std::function<std::optional<double>(Contender)>;

// Times the two in turn until the outcome is clear. False if a sample could not be had.
bool measure(Timing& timing, const TakeSample& take);

// `if_slow` gets the start of its message here.
Row time_row(const Timing& timing, Finding if_slow);
// For an estimate that passes, though it is over the margin that a card would apply.
std::optional<Finding> warning_for(const Timing& timing, Finding if_slow);

}  // namespace lab::judge
