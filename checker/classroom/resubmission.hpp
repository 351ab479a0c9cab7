// What a student's new submission keeps of the one before.
#pragma once

#include "classroom/student.hpp"

namespace lab::classroom {

// `returned` gets a line for each file that had been replaced, and has come again.
void carry_over(const Student& before, Student& now, std::vector<std::string>& returned);

}  // namespace lab::classroom
