// Which marks have changed. Each change is kept until a command has shown it.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

class ChangeLog {
 public:
  ChangeLog(const Assignment& assignment, Ledger& ledger);

  void add(const Person& person, const Marks& marks);
  void save() const;  // To changes.csv, and with the class.
  // Of marks by hand that now hide another mark than they did.
  const std::vector<std::string>& hidden() const { return hidden_; }

 private:
  std::vector<Column> columns_;
  Ledger& ledger_;
  std::string rows_;
  std::vector<std::string> hidden_;
};

}  // namespace lab::classroom
