// What class.json holds.
#pragma once

#include "classroom/assignment.hpp"
#include "classroom/sandbox.hpp"
#include "classroom/student.hpp"

namespace lab::classroom {

// What has stood in one row of the gradebook, which tells a person's change from an old upload.
struct CellHistory {
  std::vector<double> offered = {};  // By the lab. The latest is last.
  std::vector<double> exported = {};
  std::vector<double> since_export = {};   // Offered since the export was last renewed.
  std::vector<std::string> comments = {};  // The lab's own.
};

// A mark as it was last published.
struct Given {
  std::string points = {};
  std::string replaced = {};  // By it, if it is by hand.
};

struct Change {
  std::string id;
  std::string name;
  std::string heading;
  std::string before;
  std::string after;
};

struct Class {
  struct Lesson {
    fs::path folder;
    fs::path reference;
    std::string version;                    // Changes with its cases, its starter and its solution.
    std::vector<std::string> earlier = {};  // Its versions in older labs. Their records stand.
    Cases cases = {};
    std::string cases_version = {};  // Empty if it has none.
  };

  std::string lab;  // The version that last set the lessons.
  std::string title;
  std::string column;  // Of the gradebook, if the instructor named it.
  std::uint64_t seed = 0;
  bool use_card = true;
  Sandbox sandbox;
  std::map<std::string, Lesson> lessons;
  std::map<std::string, Student> students;  // By id.
  std::vector<std::string> unmatched;

  nlohmann::json scheme;                   // Of the last run, if that lab kept it.
  bool regrading_all = false;              // And not yet finished.
  std::string export_digest;               // Of the gradebook, as it was last given.
  std::string column_found;                // The header that last took the marks.
  std::map<std::string, Enrolled> roster;  // By key.
  std::map<std::string, std::map<std::string, CellHistory>> history;  // By column, and then key.
  std::map<std::string, std::map<std::string, Given>> given;          // By key, and then part.
  std::vector<Change> unshown;
  std::map<std::string, std::string> aliases;  // By a Student's id.
};

nlohmann::json json_of(const Class& contents);
Class class_from(nlohmann::json stored);  // Of this lab or an older one. Throws json::exception.

}  // namespace lab::classroom
