#include "classroom/people.hpp"

#include <fmt/format.h>

#include "classroom/cells.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {

const HandEntry* Person::entry(const Journal& journal, HandEntry::Kind kind,
                               const std::string& part) const {
  for (const std::string& key : keys)
    if (const HandEntry* found = journal.standing(kind, key, part)) return found;
  return nullptr;
}

People::People(const Ledger& ledger) : ledger_(ledger) {
  const Class& contents = ledger.contents;
  bool has_teams = false;
  for (const auto& [key, row] : contents.roster) {
    has_teams |= row.in_team;
    const auto sent = contents.students.find(row.submission);
    const std::string& name = row.name.empty() ? row.id : row.name;
    if (sent == contents.students.end())
      all_.push_back({row.id, name, name, {key}, nullptr, &row});
    else
      rows_.emplace(row.submission, &row);
    if (sent != contents.students.end() && row.in_team)
      all_.push_back({row.id, name, name, {key, row.submission}, &sent->second, &row});
  }
  for (const auto& [id, student] : contents.students) {
    Person person = sender_of(student);
    if (has_teams && !person.enrolled) person.id = "group " + id;
    if (!person.in_team()) all_.push_back(person);
  }
  std::ranges::stable_sort(all_, {}, &Person::id);
  for (std::size_t i = 0; i < all_.size(); ++i) by_plain_id_.emplace(comparable_id(all_[i].id), i);
}

Person People::sender_of(const Student& student) const {
  Person person{student.id, student.name, student.name, {student.id}, &student};
  const auto row = rows_.lower_bound(student.id);
  if (row == rows_.end() || row->first != student.id) return person;
  const Enrolled& enrolled = *(person.enrolled = row->second);
  if (enrolled.in_team) {
    person.id = person.name = enrolled.group;
  } else {
    person.keys.push_back(enrolled.key());  // It may have been marked before anything came.
    if (!enrolled.name.empty()) person.name = enrolled.name;
  }
  return person;
}

std::optional<Person> People::find(const std::string& typed) const {
  const auto [first, last] = by_plain_id_.equal_range(comparable_id(typed));
  for (auto at = first; at != last; ++at)
    if (all_[at->second].id == typed || std::distance(first, last) == 1) return all_[at->second];
  for (const Person& person : all_)
    if (person.in_team() && person.sent &&
        support::lower(person.enrolled->group) == support::lower(typed))
      return sender_of(*person.sent);
  // Before a worksheet has come, a group is known only by its folder.
  const auto is_that_folder = [&](const Person& person) {
    return !person.enrolled && person.sent->source == Student::moodle &&
           support::lower(person.name) == support::lower(typed);
  };
  if (std::ranges::count_if(all_, is_that_folder) == 1)
    return *std::ranges::find_if(all_, is_that_folder);
  return std::nullopt;
}

Person People::named(const std::string& typed) const {
  if (auto person = find(typed)) return *person;
  throw support::UsageError(fmt::format("No student has the id \"{}\". The ids are in {}.", typed,
                                        support::shown_path(ledger_.folder() / "grades.csv")));
}

}  // namespace lab::classroom
