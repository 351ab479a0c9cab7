#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradebook/exchange.hpp"
#include "classroom/scheme.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/summary.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

using classroom::Assignment;
using classroom::HandEntry;
using classroom::Ledger;

// An older lab did not keep the assignment, so only its lessons' numbers are known.
Assignment last_assignment(const Ledger& ledger) {
  if (!ledger.contents.scheme.is_null()) return classroom::assignment_from(ledger.contents.scheme);
  Assignment assignment;
  for (const auto& [number, lesson] : ledger.contents.lessons) {
    assignment.parts.emplace_back().lesson.number = number;
    assignment.parts.back().points = 999;
  }
  return assignment;
}

// By each key that a journal may have for them.
std::map<std::string, classroom::Person> by_key(const Ledger& ledger) {
  const classroom::People people(ledger);
  std::map<std::string, classroom::Person> all;
  for (const classroom::Person& person : people.all())
    for (const std::string& key : person.keys) all[key] = person;
  for (const auto& [id, student] : ledger.contents.students)
    if (const classroom::Person sender = people.sender_of(student); sender.in_team())
      all[id] = sender;
  return all;
}

std::vector<std::string> lines_for(const std::vector<HandEntry>& entries, const Ledger& ledger) {
  const auto people = by_key(ledger);
  std::vector<std::string> lines;
  for (const HandEntry& entry : entries) {
    const auto person = people.find(entry.key);
    const std::array<std::string, 4> what{
        fmt::format("{} is {}", entry.part, classroom::points_text(entry.points)),
        fmt::format("the mark by hand for {} is withdrawn", entry.part),
        fmt::format("{} on {}", entry.text.empty() ? "no comment" : "a comment", entry.part),
        "a note"};
    lines.push_back(fmt::format(
        "{}: {}. {}",
        person == people.end() ? entry.key
                               : fmt::format("{} ({})", person->second.name, person->second.id),
        what[entry.kind], entry.text));
    std::ranges::replace(lines.back(), '\n', ' ');
  }
  return lines;
}

// Those that a total by hand, or a member's own mark, keeps from counting.
std::vector<std::string> overshadowed(const std::vector<HandEntry>& entries, const Ledger& ledger) {
  std::set<std::string> lines;
  const classroom::People people(ledger);
  std::multimap<std::string, const HandEntry*> given;
  for (const HandEntry& entry : entries)
    if (entry.kind == HandEntry::mark) given.emplace(entry.key, &entry);
  for (const classroom::Person& person : people.all())
    for (const std::string& key : person.keys)
      for (auto [at, end] = given.equal_range(key); at != end; ++at)
        for (const std::string& part : {at->second->part, std::string(classroom::total_part)})
          if (const HandEntry* first = person.entry(ledger.journal, HandEntry::mark, part);
              first && (first->key != key || part != at->second->part))
            lines.insert(fmt::format(
                "{} ({}) keeps {} by hand for {}. To change that: ./lab mark {} {} {} --withdraw",
                person.name, person.id, classroom::points_text(first->points), part,
                report::shell_word(support::shown_path(ledger.folder())),
                report::shell_word(person.id), report::shell_word(part)));
  return {lines.begin(), lines.end()};
}

std::vector<HandEntry> take(const MarkRequest& request, const Assignment& assignment,
                            Ledger& ledger) {
  const classroom::People people(ledger);
  if (!request.from) return entries_for(request, assignment, people, ledger.journal);
  const classroom::Bulk bulk =
      read_bulk(*request.from, request, assignment, people, ledger.journal);
  std::vector<std::string> lines;
  for (const auto& [id, how_late] : bulk.how_late) {
    classroom::Student& student = ledger.contents.students.at(id);
    rule_late(student, how_late, assignment.deadline);
    const classroom::Person sender = people.sender_of(student);
    lines.push_back(fmt::format("{} ({}): {}", sender.name, sender.id, how_late));
  }
  ledger.save();
  print_list("How late:", lines);
  print_list("Columns that were not read:", bulk.unread_columns);
  return bulk.entries;
}

}  // namespace

int mark_by_hand(const MarkRequest& request) {
  if (!std::filesystem::exists(std::filesystem::path(request.folder) / "class.json"))
    throw support::UsageError(fmt::format(
        "{} holds no results. Name the folder that ./lab grade had as --out.", request.folder));
  Ledger ledger(request.folder);
  if (request.id.empty() && !request.from) {
    if (request.withdraw || request.comment || !request.why.empty())
      throw support::UsageError("Say whose mark: ./lab mark FOLDER ID PART POINTS --why TEXT");
    const std::vector<HandEntry> standing = ledger.journal.all_standing();
    if (standing.empty()) fmt::print("Nothing is marked by hand.\n");
    print_list("By hand:", lines_for(standing, ledger));
    return judge::passed;
  }
  const support::Descriptor lock = ledger.lock();
  const Assignment assignment = last_assignment(ledger);
  const bool can_add_up = !ledger.contents.scheme.is_null();
  if (can_add_up) {
    print_edits(take_edits(ledger, assignment));
    read_roster(ledger, assignment, {});
    print_edits(take_changes_on_site(ledger, assignment));
  }
  const std::vector<HandEntry> entries = take(request, assignment, ledger);
  ledger.journal.add(entries);
  print_list("Recorded:", lines_for(entries, ledger));
  print_list("That does not count yet:", overshadowed(entries, ledger));
  if (!can_add_up) {
    fmt::print(
        "\nAn older lab wrote these results. Run ./lab grade on them again, to bring them up to "
        "date.\n");
    return judge::passed;
  }
  const classroom::Results results = write_results(assignment, ledger);
  print_edits(results.notices);
  if (!print_changes(results, ledger)) fmt::print("\nNo mark in grades.csv changed.\n");
  print_gradebook(results, ledger);
  return judge::passed;
}

}  // namespace lab::cli
