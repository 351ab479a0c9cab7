#pragma once

#include "course/grading/lesson_cases.hpp"

namespace lab::judge {
using course::load_cases;
}  // namespace lab::judge
