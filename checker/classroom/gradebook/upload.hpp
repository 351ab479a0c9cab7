// Fills in the kept export, as gradebook.csv.
#pragma once

#include "classroom/gradebook/exchange.hpp"

namespace lab::classroom {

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
