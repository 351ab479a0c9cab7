// The folder of a class's results. A source or a record, once written, is never changed, and each
// appears whole or not at all. So a run can be killed at any moment, and several machines can share
// it.
#pragma once

#include <optional>

#include "classroom/download.hpp"
#include "classroom/sandbox.hpp"
#include "support/process.hpp"

namespace lab::classroom {

struct Class {
  struct Lesson {
    fs::path folder;
    fs::path reference;
    std::string version;                    // Changes with its cases, its starter and its solution.
    std::vector<std::string> earlier = {};  // Its versions in older labs. Their records stand.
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
};

// One student's file for one lesson.
struct Job {
  const Student* student;
  std::string lesson;
};

std::string file_name_for(const Student& student);

class Ledger {
 public:
  explicit Ledger(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  support::Descriptor lock() const;  // Throws UsageError if another run has it.
  bool exists() const;
  void save() const;

  // Throws UsageError if the folder holds another assignment's marks.
  void set_lessons(const Assignment& assignment);
  // A student's new file replaces the one before. Nobody is removed.
  void merge(const Download& download);
  // The instructor's choice of files. Each stands until its student sends something else.
  void fix(const Download& choices);
  Student& student(const std::string& id);
  Keep keeper() const;

  std::vector<Job> jobs() const;
  bool is_done(const Job& job) const;
  std::size_t count_pending() const;
  std::size_t count_from_older_labs() const;
  fs::path source_of(const Job& job) const;
  fs::path record_file(const Job& job) const;
  std::optional<nlohmann::json> record_of(const Job& job) const;
  std::string failure_of(const Job& job) const;  // Why it has no record.
  void write_record(const Job& job, nlohmann::json result) const;
  void write_failure(const Job& job, const std::string& why) const;

  // The card that every time here is measured on; empty if all are estimated. The first claim
  // stands.
  std::optional<std::string> card() const;
  std::string claim_card(const std::string& name) const;

  Class contents;

 private:
  fs::path record_file(const Job& job, const std::string& version) const;
  fs::path source_file(const Student& student, const std::string& lesson,
                       const std::string& sha256) const;

  fs::path folder_;
};

}  // namespace lab::classroom
