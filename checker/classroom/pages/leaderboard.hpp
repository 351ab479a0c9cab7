// The right answers by their times, under aliases, so that the class can be shown it.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

// Gives one to each submission that has none. They are drawn at random, so no id can be worked out.
void draw_aliases(Class& contents);

class Leaderboard {
 public:
  explicit Leaderboard(const Assignment& assignment)
      : assignment_(assignment), times_(assignment.parts.size()) {}

  void add(const std::string& alias, const Marks& marks);
  std::string text(const Ledger& ledger) const;

 private:
  const Assignment& assignment_;
  std::vector<std::set<std::pair<double, std::string>>> times_;  // For each lesson.
};

}  // namespace lab::classroom
