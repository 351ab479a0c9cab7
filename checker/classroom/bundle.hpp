// One student's files, and the choice among them of one for each lesson.
#pragma once

#include "classroom/archive.hpp"
#include "classroom/assignment.hpp"
#include "classroom/own_headers.hpp"
#include "classroom/student.hpp"

namespace lab::classroom {

// Stores a student's file, and gives its SHA-256. A header has no lesson.
using Keep =
    std::function<std::string(const Student&, const std::string& lesson, const std::string& bytes)>;

bool is_untouched(const std::string& source, const course::Lesson& lesson);

class Bundle {
 public:
  Bundle(Student student, const Assignment& assignment, const Keep& keep, OwnHeaders::Pool& pool)
      : student_(std::move(student)), assignment_(assignment), keep_(keep), pool_(pool) {}

  void add(const Entry& entry, bool late);  // Its path is from the student's own folder.
  Student settle() const;

 private:
  struct Candidate {
    std::string name;
    std::string sha256;
    const std::string* bytes;
    int doubt = 0;  // The least is taken.
    // Once all the files are known:
    std::map<std::string, OwnHeaders::Included> headers = {};
    std::string text_digest = {};
  };
  struct Found {
    std::map<std::string, std::vector<Candidate>> candidates;
    std::map<std::string, std::string> refusals;  // By lesson.
    std::vector<std::string> unused;
    std::set<std::string> nameless_sources;
    OwnHeaders sources;
  };

  void take(const Entry& entry, const std::string& within, unsigned depth);
  void open_archive(const Entry& entry, const std::string& name, unsigned depth);
  std::vector<Candidate> candidates_for(const course::Lesson& lesson) const;
  std::optional<Work> work_for(const std::string& lesson, std::vector<Candidate> candidates,
                               const std::set<std::string>& included) const;

  Student student_;
  const Assignment& assignment_;
  const Keep& keep_;
  OwnHeaders::Pool& pool_;
  Found found_;
  std::size_t archives_opened_ = 0;
};

}  // namespace lab::classroom
