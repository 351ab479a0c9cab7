#pragma once

#include "course/catalog/lesson.hpp"
#include "report/scene.hpp"

namespace lab::cli {

bool is_rung(const course::Lesson& lesson);
// The learner's reductions, the solutions and CUB, on the machine that gave `known`. That verdict
// stands for its own lesson, and each other time is found once and then cached.
std::vector<report::Rung> time_ladder(const judge::Verdict& known);

}  // namespace lab::cli
