// A person's marks. They are worked out anew in every run, so a change of points, shares or
// penalty needs no regrading.
#pragma once

#include "classroom/credit.hpp"
#include "classroom/lateness.hpp"

namespace lab::classroom {

// A column of grades.csv that holds points.
struct Column {
  std::string heading;  // "lesson05", "report" or "total"
  std::string part;     // As in a HandEntry.
  double most = 0;
};
std::vector<Column> columns_of(const Assignment& assignment);  // Lessons, hand parts, the total.
// By its heading, or a lesson's number as people type it.
std::optional<Column> column_named(const Assignment& assignment, const std::string& typed);

struct Mark {
  std::optional<double> points = {};    // What counts. Nothing if it is not graded.
  Credit credit = {};                   // A lesson's, from its record.
  std::string by_hand = {};             // Sentences, if a person gave it.
  std::optional<double> replaced = {};  // By that.
  std::string comment = {};
};

struct Marks {
  std::vector<Mark> parts;  // As columns_of().
  Lateness lateness;
  std::string notes;

  std::optional<double> total() const { return parts.back().points; }
};

Marks marks_of(const Person& person, const Assignment& assignment, const Ledger& ledger,
               const LatePolicy& policy);

// Of the files that a part's mark is for. A part by hand has none.
std::string digest_of_work(const Person& person, const std::string& part);

std::string clock_text(const Ledger& ledger);  // A sentence: are times measured, or estimated?
std::string sentences(const std::vector<std::string>& each);  // Those that are not empty.

}  // namespace lab::classroom
