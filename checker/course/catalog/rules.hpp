// What a lesson.toml asks of technique and time.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "judge/verdict.hpp"

namespace lab::course {

// What a budget can count besides the simulator's counters.
inline constexpr std::array<std::string_view, 4> call_counters{"threads", "blocks", "launches",
                                                               "memory_bytes"};

// Throws CannotJudge for a name that is no counter.
void require_counter(const std::string& name);

struct Budget {
  std::vector<std::string> counters;  // They are added up.
  std::optional<double> per = {};     // Units of work. Without it, the whole call is counted.
  std::optional<double> most = {};
  std::optional<double> least = {};
  std::string title = {};
  std::string unit = {};  // "bank conflicts"
  std::string advice = {};
  std::string suite = {};   // If it belongs to only one.
  unsigned block_size = 0;  // If it assumes one.
};

struct Rules {
  std::vector<Budget> budgets;
  double margin = judge::measured_allowance;
  std::optional<double> estimate_margin;
  std::string time_advice;
};

}  // namespace lab::course
