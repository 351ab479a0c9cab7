// The instructor's assignment file, which docs/classroom.md describes.
#pragma once

#include <array>
#include <set>

#include "course/catalog/lesson.hpp"

namespace lab::classroom {

namespace fs = std::filesystem;

enum Aspect : std::uint8_t { correctness, technique, speed };
inline constexpr std::array<const char*, 3> aspect_names{"correctness", "technique", "time"};
using Shares = std::array<double, aspect_names.size()>;

inline constexpr const char* assignment_name = "assignment.toml";  // In the students' copy.

struct Assignment {
  struct Part {
    course::Lesson lesson;
    double points = 0;
  };

  std::string title;
  std::vector<Part> parts;  // In the lessons' order.
  Shares split{60, 20, 20};
  double late_penalty = 0;  // Percent.
  bool hints = true;
  std::set<std::string> challenges;  // The number of each that is known, whether it is set or not.

  double points() const;
  Shares points_for(const Part& part) const;  // Split over the rows that its lesson has.
};

Assignment load_assignment(const fs::path& file);  // Throws UsageError, which names the line.
Assignment assignment_of_this_copy();
std::string to_toml(const Assignment& assignment);  // For the students' copy.

}  // namespace lab::classroom
