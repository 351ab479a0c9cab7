// The gradebook between runs: marks go out in gradebook.csv, and people's changes come back in it
// and in later exports.
#pragma once

#include "classroom/by_hand/edits.hpp"
#include "classroom/gradebook.hpp"

namespace lab::classroom {

inline constexpr const char* gradebook_name = "gradebook.csv";

// Gives the ledger the roster of a new export, or of the one that is kept. It writes nothing.
void read_roster(Ledger& ledger, const Assignment& assignment,
                 const std::optional<fs::path>& fresh);
// It is kept, so that no later run leaves gradebook.csv behind the marks.
void keep_export(Ledger& ledger, const fs::path& fresh);

// Each makes a mark by hand of a mark that a person has changed.
Notices take_changes_on_site(Ledger& ledger, const Assignment& assignment);
Notices take_edits_to_gradebook(Ledger& ledger, const Assignment& assignment);

class Upload {
 public:
  // Nothing if no export was given.
  static std::optional<Upload> open(Ledger& ledger, const Assignment& assignment);

  void enter(const Person& person, const Marks& marks);
  // Writes gradebook.csv, and returns what the instructor should know before uploading it.
  std::vector<std::string> publish();

 private:
  Upload(Gradebook book, Ledger& ledger, const Assignment& assignment)
      : book_(std::move(book)), ledger_(ledger), assignment_(assignment) {}
  void add_comment(const std::string& key, const Marks& marks);

  Gradebook book_;
  Ledger& ledger_;
  const Assignment& assignment_;
  std::vector<std::string> changed_;  // Those who had another mark in an earlier upload.
};

}  // namespace lab::classroom
