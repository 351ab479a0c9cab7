// The folder of a class's results. A source or a record, once written, is never changed, and each
// appears whole or not at all. So a run can be killed at any moment, and several machines can share
// it.
#pragma once

#include <optional>

#include "classroom/by_hand/journal.hpp"
#include "classroom/class.hpp"
#include "classroom/download.hpp"
#include "support/process.hpp"

namespace lab::classroom {

// One student's file for one lesson.
struct Job {
  const Student* student;
  std::string lesson;
};

std::string file_name_for(const std::string& id);

class Ledger {
 public:
  explicit Ledger(const fs::path& folder);

  const fs::path& folder() const { return folder_; }
  support::Descriptor lock();  // Throws UsageError if another run has it.
  bool exists() const;
  void save() const;

  // Before any change, so that each mark stands until the record that replaces it is written.
  void remember_records();
  // Throws UsageError if the folder holds another assignment's marks.
  void set_lessons(const Assignment& assignment);
  // A student's new file replaces the one before. Nobody is removed. Returns those that had been
  // replaced.
  std::vector<std::string> merge(const Download& download);
  // The instructor's choice of files. Each stands until the student sends something else.
  static void fix(Student& student, const Student& choices);
  void regrade_all();  // Unless the last such regrade has not ended,
  void end_regrade();  // which it does once every file has been tried.
  Keep keeper() const;

  std::vector<Job> jobs() const;
  bool is_done(const Job& job) const;
  std::size_t count_pending() const;
  std::size_t count_from_older_labs() const;
  fs::path source_of(const Job& job) const;
  std::map<std::string, fs::path> headers_of(const Job& job) const;  // As a Work's.
  fs::path record_file(const Job& job) const;
  std::optional<nlohmann::json> record_of(const Job& job) const;
  std::optional<nlohmann::json> last_record_of(const Job& job) const;
  std::optional<std::string> ptx_of(const Job& job) const;
  std::string failure_of(const Job& job) const;  // Why it has no record.
  void write_record(const Job& job, nlohmann::json result) const;
  void write_failure(const Job& job, const std::string& why) const;

  fs::path references_for(const std::string& lesson) const;
  // What a rehearsal on that card learnt of the lesson's starter and groups.
  fs::path calibration_file(const std::string& lesson, const std::string& card) const;

  // The card that every time here is measured on; empty if all are estimated. The first claim
  // stands.
  std::optional<std::string> card() const;
  std::string claim_card(const std::string& name) const;

  Class contents;
  Journal journal;

 private:
  void read();
  fs::path failure_file(const Job& job) const;
  std::vector<fs::path> record_files(const Job& job) const;  // Each would do; the best is first.
  fs::path record_file(const Job& job, const std::string& version) const;
  fs::path source_file(const Student& student, const std::string& lesson,
                       const std::string& sha256) const;

  fs::path folder_;
};

}  // namespace lab::classroom
