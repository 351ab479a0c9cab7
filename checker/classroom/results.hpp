// What grading leaves for people: grades.csv, the gradebook, and the pages.
#pragma once

#include "classroom/by_hand/edits.hpp"
#include "classroom/grades_file.hpp"

namespace lab::classroom {

// Takes in what people have changed in grades.csv and gradebook.csv.
Notices take_edits(Ledger& ledger, const Assignment& assignment);

struct Results {
  std::size_t students = 0;
  std::size_t graded = 0;
  std::vector<std::string> not_graded;
  std::vector<std::string> absent;
  std::vector<std::string> how_late;  // The ids of those whose days must be asked for.
  std::vector<std::string> hidden;    // Changes that a mark by hand keeps from counting.
  std::vector<std::string> questions;
  Notices notices;
  std::vector<std::string> gradebook;  // Its remarks, if there is one.
  bool has_feedback_zip = false;
};

Results write_results(const Assignment& assignment, Ledger& ledger);

}  // namespace lab::classroom
