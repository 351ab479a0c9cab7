// A person's changes to grades.csv become marks by hand.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

using Notices = std::vector<std::string>;  // What became of each change.

Notices take_edits_to_grades(Ledger& ledger, const Assignment& assignment);

HandEntry mark_by_hand(const Person& person, const std::string& part, double points,
                       const std::string& why);

}  // namespace lab::classroom
