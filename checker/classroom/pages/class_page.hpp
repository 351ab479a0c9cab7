// The instructor's page for the whole class.
#pragma once

#include "classroom/marks.hpp"

namespace lab::classroom {

class ClassPage {
 public:
  explicit ClassPage(const Assignment& assignment)
      : assignment_(assignment), mistakes_(assignment.parts.size()) {}

  void add(const Person& person, const Marks& marks, const std::string& notes,
           const fs::path& feedback);
  std::string text(const Ledger& ledger, const std::vector<std::string>& not_graded,
                   const std::vector<std::string>& absent) const;

 private:
  std::string spread() const;
  std::string commonest_mistakes() const;

  const Assignment& assignment_;
  std::size_t students_ = 0;
  std::vector<double> totals_;
  std::vector<std::map<std::string, std::size_t>> mistakes_;  // For each lesson.
  std::string rows_;
  std::vector<std::string> unused_;
};

}  // namespace lab::classroom
