// Marks and comments as people give them: one on the command line, or many in a CSV file.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

struct HandRequest {
  std::string id = {};
  std::string part = {};
  std::string points = {};
  std::string why = {};
  std::optional<std::string> comment = {};  // Empty takes one away.
  bool withdraw = false;
  bool extra_credit = false;
};

// Each throws UsageError.
std::vector<HandEntry> entries_for(const HandRequest& request, const Assignment& assignment,
                                   const People& people, const Journal& journal);

struct Bulk {
  std::vector<HandEntry> entries;
  std::map<std::string, std::string> how_late;  // By a Student's id, for rule_late().
  std::vector<std::string> unread_columns;
};
// `common` has the reason for rows that give none. One bad row refuses the whole file.
Bulk read_bulk(const fs::path& file, const HandRequest& common, const Assignment& assignment,
               const People& people, const Journal& journal);

}  // namespace lab::classroom
