// The instructor's assignment file, which docs/classroom-reference.md describes.
#pragma once

#include <array>
#include <set>

#include "classroom/deadline.hpp"
#include "course/catalog/lesson.hpp"

namespace lab::classroom {

namespace fs = std::filesystem;

enum Aspect : std::uint8_t { correctness, technique, speed };
inline constexpr std::array<const char*, 3> aspect_names{"correctness", "technique", "time"};
using Shares = std::array<double, aspect_names.size()>;

inline constexpr const char* assignment_name = "assignment.toml";  // In the students' copy.

// Cases that the students' copy lacks: sizes for the lesson's description, or a file of its own.
struct HiddenGroup {
  std::string name;
  std::vector<std::vector<std::size_t>> sizes = {};
  fs::path cases = {};
};

// What is tried on an answer, beyond the lesson's own check.
struct Cases {
  bool partial_credit = false;  // Each group by itself.
  std::vector<HiddenGroup> hidden = {};

  bool any() const { return partial_credit || !hidden.empty(); }
};

using GroupShares = std::map<std::string, double>;  // By name.
inline double share_of(const GroupShares& shares, const std::string& group) {
  return shares.contains(group) ? shares.at(group) : 1;
}

struct Assignment {
  struct Part {
    course::Lesson lesson;
    double points = 0;
    Cases cases = {};
    GroupShares shares = {};
  };
  // One that only a person marks.
  struct HandPart {
    std::string name;
    double points = 0;
  };

  std::string title;
  std::vector<Part> parts;  // In the lessons' order.
  std::vector<HandPart> by_hand;
  Shares split{60, 20, 20};
  double late_penalty = 0;  // Percent.
  Deadline deadline;
  bool hints = true;
  std::set<std::string> challenges;  // The number of each that is known, whether it is set or not.
  std::vector<std::string> questions;  // About settings that are probably slips.

  double points() const;
  bool penalises() const { return late_penalty > 0 || deadline.penalty_per_day > 0; }
  const HandPart* hand_part(const std::string& name) const;  // In any case of letters.
  Shares points_for(const Part& part) const;  // Split over the rows that its lesson has.
};

Assignment load_assignment(const fs::path& file);  // Throws UsageError, which names the line.
Assignment assignment_of_this_copy();

}  // namespace lab::classroom
