// Who gets a mark: each student who sent something, and each member of a group that did.
#pragma once

#include "classroom/ledger.hpp"

namespace lab::classroom {

struct Person {
  std::string id;
  std::string name;               // The gradebook's, if there is one.
  std::string listed_name;        // The download's, unless that names a group.
  std::vector<std::string> keys;  // In the journal: the person's own, and then the group's.
  const Student* sent = nullptr;  // Null if nothing was.
  const Enrolled* enrolled = nullptr;

  bool in_team() const { return enrolled && enrolled->in_team; }
  const HandEntry* entry(const Journal& journal, HandEntry::Kind kind,
                         const std::string& part) const;
};

// The pointers hold until a student or the roster is next replaced.
class People {
 public:
  explicit People(const Ledger& ledger);

  const std::vector<Person>& all() const { return all_; }  // By id, with those who sent nothing.
  // A group as a whole, or else the one student.
  Person sender_of(const Student& student) const;
  // By an id, even as a spreadsheet rewrites it, or by a group's name.
  std::optional<Person> find(const std::string& typed) const;
  Person named(const std::string& typed) const;  // Or it throws UsageError.

 private:
  const Ledger& ledger_;
  std::vector<Person> all_;
  std::multimap<std::string, const Enrolled*> rows_;  // By submission.
  std::multimap<std::string, std::size_t> by_plain_id_;
};

}  // namespace lab::classroom
