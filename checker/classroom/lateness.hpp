// Who was late, by how much, and what it costs.
#pragma once

#include "classroom/people.hpp"

namespace lab::classroom {

struct Lateness {
  std::optional<double> penalty =
      0;  // Percent. Nothing if it depends on days that nobody has given.
  std::string note = {};
};

class LatePolicy {
 public:
  LatePolicy(const Assignment& assignment, const People& people);

  Lateness of(const Person& person) const;
  const std::vector<std::string>& questions() const { return questions_; }

 private:
  void ask_about(const Person& person);
  std::optional<Seconds> extension_of(const Person& person) const;

  const Assignment& assignment_;
  std::map<std::string, Seconds> extensions_;  // By a Person's first key.
  std::vector<std::string> questions_;
};

// The instructor's word on how late a submission came: days, a duration, or when it was sent. Empty
// is late by as much as the site says. Throws UsageError.
void rule_late(Student& student, const std::string& how_late, const Deadline& deadline);

}  // namespace lab::classroom
