// What a student sends back from the students' copy.
#pragma once

#include "classroom/assignment.hpp"

namespace lab::classroom {

struct Packed {
  fs::path place;
  std::vector<std::string> names;
  std::vector<std::string> warnings;
};
// A zip, or without libarchive a folder.
Packed pack_submission(const Assignment& assignment, fs::path zip);

}  // namespace lab::classroom
