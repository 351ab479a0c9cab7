// The page that a student gets back.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

std::string feedback_page(const Assignment& assignment, const Person& person, const Marks& marks,
                          const std::string& alias);

}  // namespace lab::classroom
