// A lesson's contract alone, made from its starter, for a learner who will write all the rest.
#pragma once

#include <optional>
#include <string>

#include "course/catalog/lesson.hpp"

namespace lab::course {

// Nothing if the lesson is not about writing a kernel, or if its starter has no function to call.
std::optional<std::string> blank_of(const Lesson& lesson);

}  // namespace lab::course
