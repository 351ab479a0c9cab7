// One student's files, and the choice among them of one for each lesson.
#pragma once

#include "classroom/archive.hpp"
#include "classroom/assignment.hpp"
#include "classroom/student.hpp"

namespace lab::classroom {

// Stores a student's file, and gives its SHA-256.
using Keep =
    std::function<std::string(const Student&, const std::string& lesson, const std::string& bytes)>;

bool is_untouched(const std::string& source, const course::Lesson& lesson);

class Bundle {
 public:
  Bundle(Student student, const Assignment& assignment, const Keep& keep)
      : student_(std::move(student)), assignment_(assignment), keep_(keep) {}

  void add(const Entry& entry, bool late);  // Its path is from the student's own folder.
  Student settle() const;

 private:
  struct Candidate {
    std::string name;
    std::string sha256;
    std::string text_digest;
    int doubt = 0;  // The least is taken.
  };
  struct Found {
    std::map<std::string, std::vector<Candidate>> candidates;
    std::map<std::string, std::string> refusals;  // By lesson.
    std::vector<std::string> unused;
    std::string nameless_source;
  };

  void take(const Entry& entry, const std::string& within, unsigned depth);
  void open_archive(const Entry& entry, const std::string& name, unsigned depth);
  std::optional<Work> work_for(const std::string& lesson) const;

  Student student_;
  const Assignment& assignment_;
  const Keep& keep_;
  Found found_;
  std::size_t archives_opened_ = 0;
};

}  // namespace lab::classroom
