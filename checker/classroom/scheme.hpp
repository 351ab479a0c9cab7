// An assignment, written down again for those who lack the instructor's file.
#pragma once

#include <nlohmann/json.hpp>

#include "classroom/assignment.hpp"

namespace lab::classroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HiddenGroup, name, sizes, cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cases, partial_credit, hidden)

// All that marks are worked out from. Its lessons have only their numbers, titles and rows.
nlohmann::json scheme_of(const Assignment& assignment);
Assignment assignment_from(const nlohmann::json& scheme);

// For the students' copy. It has no extension, and no group's name.
std::string to_toml(const Assignment& assignment);

std::string lateness_rule(const Assignment& assignment);  // In a few sentences, or none.

}  // namespace lab::classroom
