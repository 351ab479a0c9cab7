// A repair's hints are about its starter's mistakes, and would mislead about any other.
#pragma once

#include "course/catalog/lesson.hpp"

namespace lab::course {

// Whether the file is the starter with some edits, and not code that was written afresh.
bool is_built_on_starter(const Lesson& lesson, const std::filesystem::path& file);

// Whether the lesson's hints speak of the way in which this file failed.
bool hints_fit(const Lesson& lesson, const std::filesystem::path& file,
               const judge::Verdict& verdict);

}  // namespace lab::course
