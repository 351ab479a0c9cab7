// The files of a submission that an answer might include, and the choice of those that it does.
#pragma once

#include <set>

#include "classroom/archive.hpp"
#include "course/catalog/lesson.hpp"
#include "support/includes.hpp"

namespace lab::classroom {

// An answer lies two folders below the top of the students' copy.
bool stays_in_course(const std::filesystem::path& from_answer);

// The headers that come with a lesson, by their paths from its folder.
std::map<std::string, std::string> headers_handed_out(const course::Lesson& lesson);

class OwnHeaders {
 public:
  // Students who send the whole lab send the same files, so a class keeps each text once.
  using Pool = std::set<std::string>;
  struct Included {
    std::string sent_as;
    std::string bytes;
  };

  static bool may_be_included(const std::string& file);
  // Without bytes, it is a link or is too large.
  void add(const std::string& name, std::optional<std::string> bytes, Pool& pool);

  // By their paths from the answer's folder, less those that came with the lesson. Throws Refused
  // if one cannot be taken.
  std::map<std::string, Included> included_by(const support::SourceFile& answer,
                                              const course::Lesson& lesson) const;

 private:
  std::optional<std::string> sent_for(const std::filesystem::path& wanted) const;

  std::map<std::string, const std::string*> files_;
  std::size_t bytes_ = 0;
};

}  // namespace lab::classroom
