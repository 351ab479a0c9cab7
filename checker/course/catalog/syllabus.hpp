// The shape of a course, from its lessons/course.toml: named parts, what each lesson builds on, and
// shorter paths.
#pragma once

#include "course/catalog/lesson.hpp"

namespace lab::course {

struct Syllabus {
  struct Place {
    std::string part;
    std::vector<std::string> needs;
  };
  struct Path {
    std::string name;
    std::vector<std::string> lessons;
  };

  std::map<std::string, Place> places;  // By folder, since a user's lesson may take a number over.
  std::vector<Path> paths;

  Place place_of(const Lesson& lesson) const;  // Empty for one that the file does not name.
};

Syllabus load_syllabus(
    const std::filesystem::path& course = course_folder());  // Empty if it has none.

}  // namespace lab::course
