// Compiles and loads the cases of a lesson, stock or not. A broken file breaks only its lesson.
#pragma once

#include "course/grading/grading.hpp"

namespace lab::course {

void load_cases(const Lesson& lesson);  // Does nothing the second time.

// A lesson's own suite comes first, then one of lessons/common/, then one of a stock lesson.
void run_suite_of(const Lesson& lesson, const std::string& suite, Grading& current);

// A file of cases that is kept apart from the lesson. It may include the lesson's own.
void load_cases_in(const std::filesystem::path& file, const Lesson& lesson);
void run_cases_in(const std::filesystem::path& file, const Lesson& lesson, Grading& current);

}  // namespace lab::course
