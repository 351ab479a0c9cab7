// Where things stand in an export from Canvas or Moodle, or in a roster.
#pragma once

#include <map>

#include "classroom/cells.hpp"
#include "classroom/student.hpp"
#include "support/errors.hpp"

namespace lab::classroom {

using Students = std::map<std::string, Student>;

support::UsageError no_id_matches(const Students& students);

struct Layout {
  // Finds the header too. `column` is the instructor's choice, and `last` is the header that took
  // the marks before. Throws UsageError.
  Layout(Sheet& sheet, const Students& students, const std::string& title,
         const std::optional<std::string>& column, const std::string& last);

  bool is_worksheet = false;  // Moodle's.
  std::size_t ids = 0;
  std::size_t marks = 0;
  std::string prefix;  // Of the submissions' ids, which its own lack.
  std::optional<std::size_t> names;
  std::optional<std::size_t> first_names;  // Where they stand apart.
  bool decimal_comma = false;
  std::optional<double> most_points;
  std::vector<std::size_t> others;  // Canvas's other assignments, and its sums of them.

  // A worksheet's.
  std::optional<std::size_t> status;
  std::optional<std::size_t> changeable;
  std::optional<std::size_t> modified;
  std::optional<std::size_t> comments;

  std::string id_in(const std::string& cell) const;  // Empty if it is none.
};

}  // namespace lab::classroom
