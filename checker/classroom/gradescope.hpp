#pragma once

#include "classroom/assignment.hpp"

namespace lab::classroom {

// For the hidden cases. setup.sh closes lessons/ to the user who runs the student's code.
inline fs::path withheld_in(const fs::path& copy) { return copy / "lessons/.withheld"; }

// Returns what the instructor should know: above all, which of Gradescope's limits to raise.
std::vector<std::string> write_autograder(const Assignment& assignment, const fs::path& zip);

// Inside the autograder. It writes no results unless every lesson is graded.
void autograde(const fs::path& submission, const fs::path& results);
void rehearse_autograder();

}  // namespace lab::classroom
