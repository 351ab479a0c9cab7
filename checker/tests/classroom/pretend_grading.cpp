// Records without nvcc, for the tests of all that follows grading.
#include "classroom/ledger.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

// Ann's passes, and Bob's has a fault.
json real_record(const std::string& whose) {
  const fs::path folder = root() / "checker/tests/released/marks/records" / whose;
  json record = json::parse(text_of(files_in(folder, ".json").back()));
  record["untouched"] = false;
  return record;
}

}  // namespace

Result School::pretend_to_grade(Words options) const {
  const classroom::Assignment assignment = classroom::load_assignment(*this / "hw.toml");
  classroom::Ledger ledger(*this / "out");
  if (!ledger.exists()) {
    ledger.set_lessons(assignment);
    ledger.save();
  }
  // This is not saved, so the lab takes the submissions in for itself.
  ledger.set_lessons(assignment);
  ledger.merge(read_download(*this / "submissions", ledger.folder(), assignment, ledger.keeper()));
  for (const classroom::Job& job : ledger.jobs()) {
    const bool is_wrong = text_of(ledger.source_of(job)).find("wrong") != std::string::npos;
    if (!ledger.is_done(job)) ledger.write_record(job, real_record(is_wrong ? "bob" : "ann"));
  }
  options.emplace_back("--no-gpu");
  return grade(options);
}

}  // namespace lab::tests
