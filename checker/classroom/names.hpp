// What the name of a file says of who sent it, and for which lesson.
#pragma once

#include <optional>
#include <set>

#include "classroom/student.hpp"

namespace lab::classroom {

struct Label {
  Student student;
  std::string rest;  // The student's own name for the file.
};
std::optional<Label> label_from_site(const std::string& name, bool is_file);  // Canvas or Moodle.

struct LessonName {
  std::string number;
  bool exact = false;  // But for case, zeros, and what browsers and sites add to a copy.
};
// A letter after the number belongs to it only if there is such a challenge. So lesson06b.cu is
// never lesson 06's, and lesson06a.cu may be a draft of it.
std::optional<LessonName> lesson_named_by(const std::string& file,
                                          const std::set<std::string>& challenges);

// But for case, and what browsers and sites add to a copy.
bool is_copy_of(const std::string& file, const std::string& original);

bool may_be_an_answer(const std::string& file);  // Of a file that is not named as one.

bool is_litter(const std::string& name);  // Left by an operating system, an editor or git.
bool is_labs_own(
    const std::vector<std::string>& path);  // In a copy of the lab, and not the student's.

}  // namespace lab::classroom
