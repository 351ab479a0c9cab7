#include "classroom/gradebook/exchange.hpp"

#include <fmt/format.h>

#include "classroom/published.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr const char* site_reason = "Changed by the instructor in the gradebook";

fs::path kept_export(const Ledger& ledger) { return ledger.folder() / ".export.csv"; }

Gradebook gradebook_in(const fs::path& file, const Ledger& ledger, const Assignment& assignment) {
  const Class& contents = ledger.contents;
  return {file, assignment, contents.column.empty() ? std::nullopt : std::optional(contents.column),
          contents.students, contents.column_found};
}

bool holds(const std::vector<double>& marks, double points) {
  return std::ranges::any_of(marks, [&](double mark) { return same_points(mark, points); });
}

// An older lab kept no history, but it left the last export, and what it made of that.
void recall_older_history(Ledger& ledger, const Assignment& assignment) try {
  const Published upload(ledger.folder(), gradebook_name);
  if (!fs::exists(upload.file()) || fs::exists(upload.written()) ||
      !ledger.contents.history.empty())
    return;
  const Gradebook exported = gradebook_in(kept_export(ledger), ledger, assignment);
  const Gradebook offered(upload.file(), assignment, exported.heading(), ledger.contents.students);
  for (const auto& [index, row] : exported.roster()) {
    CellHistory& history = history_of(exported, ledger)[row.key()];
    if (const auto points = figure_in(exported.cell(row.key(), exported.layout().marks)))
      history.exported = {*points};
    if (const auto points = figure_in(offered.cell(row.key(), offered.layout().marks)))
      history.offered = {*points};
  }
} catch (const support::UsageError&) {
  return;  // Each mark that the lab replaces is still listed.
}

std::string taken(const Person& person, double points, const std::string& where) {
  return fmt::format("{} ({}): the total is now {} by hand, as {} has it.", person.name, person.id,
                     points_text(points), where);
}

}  // namespace

void put_last(std::vector<double>& marks, double points) {
  std::erase(marks, points);
  marks.push_back(points);
}

std::map<std::string, CellHistory>& history_of(const Gradebook& book, Ledger& ledger) {
  const std::string heading = book.heading();
  const std::size_t number = heading.rfind('(');
  return ledger.contents.history[number == std::string::npos ? heading : heading.substr(number)];
}

std::optional<Gradebook> kept_gradebook(const Ledger& ledger, const Assignment& assignment) {
  if (!fs::exists(kept_export(ledger))) return std::nullopt;
  return gradebook_in(kept_export(ledger), ledger, assignment);
}

void read_roster(Ledger& ledger, const Assignment& assignment,
                 const std::optional<fs::path>& fresh) {
  if (!fresh && !fs::exists(kept_export(ledger))) return;
  const Gradebook book = gradebook_in(fresh.value_or(kept_export(ledger)), ledger, assignment);
  Class& contents = ledger.contents;
  const auto has_teams = [](const auto& roster) {
    return std::ranges::any_of(roster, [](const auto& entry) { return entry.second.in_team; });
  };
  const bool in_teams = has_teams(book.roster());
  if (has_teams(contents.roster) && !in_teams)
    throw support::UsageError(
        "These are the marks of groups, and that worksheet names none of them. It needs its Group "
        "column.");
  recall_older_history(ledger, assignment);
  contents.column_found = book.heading();
  // Someone who has left the course keeps any mark.
  std::erase_if(contents.roster, [&](const auto& entry) {
    return entry.second.in_team != in_teams ||
           (entry.second.submission.empty() && !ledger.journal.has_marks_for(entry.first));
  });
  for (const auto& [index, row] : book.roster()) contents.roster[row.key()] = row;
}

void keep_export(Ledger& ledger, const fs::path& fresh) {
  const std::string bytes = table_bytes(fresh);
  const std::string digest = support::digest(bytes);
  // The kept one may have taken edits since.
  if (std::exchange(ledger.contents.export_digest, digest) == digest &&
      fs::exists(kept_export(ledger)))
    return;
  update_file(kept_export(ledger), bytes);
  for (auto& [column, rows] : ledger.contents.history)
    for (auto& [key, history] : rows) history.since_export.clear();
  for (auto& [id, student] : ledger.contents.students)
    student.sent_since &= student.ruling == Student::ruled_on_time;
}

Notices take_changes_on_site(Ledger& ledger, const Assignment& assignment) {
  const std::optional<Gradebook> book = kept_gradebook(ledger, assignment);
  if (!book) return {};
  std::map<std::string, CellHistory>& rows = history_of(*book, ledger);
  const People people(ledger);
  std::vector<HandEntry> entries;
  Notices notices;
  for (const Person& person : people.all()) {
    if (!person.enrolled) continue;
    const auto points = figure_in(book->cell(person.enrolled->key(), book->layout().marks));
    const auto [entry, is_first_sight] = rows.try_emplace(person.enrolled->key());
    if (!points) continue;
    CellHistory& history = entry->second;
    // A site may give 0 by itself, for work that is missing.
    const bool may_be_a_persons =
        !history.offered.empty() || (!is_first_sight && person.sent && *points > 0);
    if (may_be_a_persons && !holds(history.offered, *points) && !holds(history.exported, *points)) {
      entries.push_back(mark_by_hand(person, total_part, *points, site_reason));
      notices.push_back(taken(person, *points, "the export"));
    }
    put_last(history.exported, *points);
  }
  ledger.journal.add(entries);
  ledger.save();
  return notices;
}

Notices take_edits_to_gradebook(Ledger& ledger, const Assignment& assignment) try {
  const Published upload(ledger.folder(), gradebook_name);
  if (!upload.is_edited()) return {};
  const std::string copy = upload.keep_copy();
  const Gradebook before = gradebook_in(upload.written(), ledger, assignment);
  const Gradebook after = gradebook_in(upload.file(), ledger, assignment);
  Gradebook kept = gradebook_in(kept_export(ledger), ledger, assignment);
  std::set<std::string> rows;
  for (const auto& [index, row] : after.roster()) rows.insert(row.key());
  std::vector<HandEntry> entries;
  Notices notices;
  const People people(ledger);
  for (const Person& person : people.all()) {
    if (!person.enrolled || !rows.contains(person.enrolled->key())) continue;
    const std::string key = person.enrolled->key();
    const auto say = [&](const std::string& what) {
      notices.push_back(fmt::format("{} ({}): {}", person.name, person.id, what));
    };
    const std::string was = before.cell(key, before.layout().marks);
    const std::string now = after.cell(key, after.layout().marks);
    if (const auto points = figure_in(now); points && !same_points(points, figure_in(was))) {
      entries.push_back(mark_by_hand(person, total_part, *points, site_reason));
      notices.push_back(taken(person, *points, gradebook_name));
    } else if (!points && is_excused(now) && !is_excused(was)) {
      kept.set(key, kept.layout().marks, now);
      say("excused, until you give an export that says otherwise.");
    } else if (!points && support::lower(now) != support::lower(was)) {
      say(fmt::format("\"{}\" is no mark, so the total is not changed.", now));
    }
    const std::string comment = after.cell(key, after.layout().comments);
    if (const auto column = kept.layout().comments;
        column && after.layout().comments &&
        comment != before.cell(key, before.layout().comments)) {
      kept.set(key, *column, comment);
      say("your comment stays in its cell.");
    }
  }
  ledger.journal.add(entries);
  update_file(kept_export(ledger), kept.whole_bytes());
  upload.accept();
  notices.push_back(
      fmt::format("Only marks and comments are taken from {}. Yours is kept whole as {}.",
                  gradebook_name, copy));
  return notices;
} catch (const support::UsageError& error) {
  return {fmt::format("No change is taken from {}. {}", gradebook_name, error.what())};
}

}  // namespace lab::classroom
