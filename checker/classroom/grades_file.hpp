// grades.csv, as the lab writes it and as a spreadsheet may have saved it since.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

inline constexpr const char* grades_name = "grades.csv";

std::string grades_header(const Assignment& assignment);
std::string grades_row(const Person& person, const Marks& marks, const std::string& notes);

struct GradesRow {
  std::string id;
  std::map<std::string, std::string> cells;  // By the header, in lower case.

  std::string operator[](const std::string& header) const {
    return cells.contains(header) ? cells.at(header) : "";
  }
};
std::optional<std::vector<GradesRow>> read_grades(
    const std::string& bytes);  // If it has its header.

}  // namespace lab::classroom
