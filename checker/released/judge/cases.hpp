#pragma once

#include "course/grading/cases.hpp"

namespace lab::judge {
using course::run_suite;
}  // namespace lab::judge
