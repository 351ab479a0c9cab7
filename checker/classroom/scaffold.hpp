#pragma once

#include "course/catalog/lesson.hpp"

namespace lab::classroom {

// Writes a small lesson that works, for an author to turn into their own. `name` is "90-scale", or
// "scale" for the next free number.
course::Lesson scaffold(const std::filesystem::path& course, std::string name, std::string title);

}  // namespace lab::classroom
