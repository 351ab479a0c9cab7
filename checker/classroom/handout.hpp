// The students' copy of the lab.
#pragma once

#include <nlohmann/json.hpp>

#include "classroom/assignment.hpp"

namespace lab::classroom {

using Calibrations = std::map<std::string, nlohmann::json>;  // Of the lessons that have groups.

// The folder must be new or empty. It appears whole or not at all.
Calibrations write_handout(const Assignment& assignment, const fs::path& folder, bool for_cards);

}  // namespace lab::classroom
