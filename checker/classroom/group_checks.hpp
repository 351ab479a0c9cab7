// Tries an answer on each group of cases by itself, and on the hidden ones.
#pragma once

#include "classroom/examiner.hpp"
#include "course/grading/check.hpp"

namespace lab::classroom {

// Compiles the files of cases, unless the cache has them. Throws CannotJudge with any errors.
void load_hidden_cases(const Cases& cases, const course::Lesson& lesson);

// To a `result` that has the whole check's verdict, it adds "groups". Where only some of the
// lesson's own pass, "rest" is the verdict of a check without the others, with technique and time.
void check_groups(const course::Lesson& lesson, const course::CheckOptions& options,
                  const Ticket& ticket, bool compiles, nlohmann::json& result);

}  // namespace lab::classroom
