// Each lesson's last verdict is kept, for editors to show and for the debugger to repeat.
#pragma once

#include "course/catalog/lesson.hpp"
#include "judge/verdict.hpp"

namespace lab::cli {

void keep_verdict(const course::Lesson& lesson, const judge::Verdict& verdict);
std::optional<std::uint64_t> last_seed(const course::Lesson& lesson);

}  // namespace lab::cli
