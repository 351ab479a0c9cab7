#include "classroom/gradebook/exchange.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/pages/html.hpp"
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

void put_last(std::vector<double>& marks, double points) {
  std::erase(marks, points);
  marks.push_back(points);
}

// Canvas's column keeps its number when it is renamed.
std::map<std::string, CellHistory>& history_of(const Gradebook& book, Ledger& ledger) {
  const std::string heading = book.heading();
  const std::size_t number = heading.rfind('(');
  return ledger.contents.history[number == std::string::npos ? heading : heading.substr(number)];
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
  // The kept one may have taken edits since.
  if (std::exchange(ledger.contents.export_digest, support::digest(bytes)) ==
          support::digest(bytes) &&
      fs::exists(kept_export(ledger)))
    return;
  update_file(kept_export(ledger), bytes);
  for (auto& [column, rows] : ledger.contents.history)
    for (auto& [key, history] : rows) history.since_export.clear();
  for (auto& [id, student] : ledger.contents.students)
    student.sent_since &= student.ruling == Student::ruled_on_time;
}

Notices take_changes_on_site(Ledger& ledger, const Assignment& assignment) {
  if (!fs::exists(kept_export(ledger))) return {};
  const Gradebook book = gradebook_in(kept_export(ledger), ledger, assignment);
  const People people(ledger);
  std::vector<HandEntry> entries;
  Notices notices;
  for (const Person& person : people.all()) {
    if (!person.enrolled) continue;
    const auto points = figure_in(book.cell(person.enrolled->key(), book.layout().marks));
    const auto [entry, is_first_sight] =
        history_of(book, ledger).try_emplace(person.enrolled->key());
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

std::optional<Upload> Upload::open(Ledger& ledger, const Assignment& assignment) {
  if (!fs::exists(kept_export(ledger))) return std::nullopt;
  return Upload(gradebook_in(kept_export(ledger), ledger, assignment), ledger, assignment);
}

void Upload::enter(const Person& person, const Marks& marks) {
  const Student who{person.id, person.name};
  if (!person.enrolled) return book_.enter(who, marks.total());
  const std::string key = person.enrolled->key();
  const std::string before = book_.cell(key, book_.layout().marks);
  CellHistory& history = history_of(book_, ledger_)[key];
  book_.enter(who, marks.total(), key);
  if (const std::string status = book_.cell(key, book_.layout().status);
      assignment_.penalises() && person.sent && person.sent->ruling == Student::no_ruling &&
      is_unread_status(status))
    book_.remark(
        fmt::format("{0} ({1}) has the status \"{2}\", which the lab cannot read. If that is "
                    "late, add --late {1}=DAYS.",
                    person.name, person.id, status));
  if (is_excused(before)) return;
  const std::optional<double> total = marks.total();
  // An empty cell would take away the mark of an earlier upload.
  if (!total && !history.since_export.empty()) book_.set_mark(key, history.since_export.back());
  if (!total) return;
  if (std::ranges::any_of(history.since_export, [&](double mark) { return mark != *total; }))
    changed_.push_back(fmt::format("{} ({})", person.name, person.id));
  put_last(history.offered, *total);
  put_last(history.since_export, *total);
  add_comment(key, marks);
}

// After whatever a person wrote there. Moodle shows the cell as HTML.
void Upload::add_comment(const std::string& key, const Marks& marks) {
  const std::optional<std::size_t> column = book_.layout().comments;
  if (!column) return;
  std::vector<std::string> figures;
  std::vector<std::string> words{marks.notes};
  const std::vector<Column> columns = columns_of(assignment_);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Mark& mark = marks.parts[i];
    figures.push_back(
        fmt::format("{} {}", columns[i].heading, out_of(mark.points, columns[i].most)));
    words.push_back(columns[i].part == total_part || mark.comment.empty()
                        ? mark.comment
                        : fmt::format("On {}: {}", columns[i].heading, mark.comment));
  }
  const std::string own =
      html(sentences({fmt::format("Marks: {}.", fmt::join(figures, "; ")), sentences(words)}));
  std::vector<std::string>& earlier = history_of(book_, ledger_)[key].comments;
  if (std::ranges::count(earlier, own) == 0) earlier.push_back(own);
  std::ranges::stable_sort(earlier, std::greater{}, &std::string::size);
  std::string theirs = book_.cell(key, column);
  for (const std::string& text : earlier)
    if (const std::size_t at = theirs.find(text); at != std::string::npos)
      theirs.erase(at, text.size());
  book_.set(key, *column, sentences({theirs, own}));
}

std::vector<std::string> Upload::publish() {
  const bool is_worksheet = book_.layout().is_worksheet;
  if (is_worksheet && !changed_.empty())
    book_.remark(fmt::format(
        "If you uploaded an earlier {}, Moodle will skip the rows whose marks have changed since: "
        "{}. "
        "Give a fresh worksheet with --gradebook, or tick \"Allow updating records that have been "
        "modified more recently in Moodle\".",
        gradebook_name, fmt::join(changed_, ", ")));
  else if (is_worksheet)
    book_.remark(
        "Moodle will skip, without a word, any row that was graded there after you downloaded the "
        "worksheet.");
  else if (!changed_.empty())
    book_.remark(
        "If you have changed a mark on the site since the export, give a fresh one with "
        "--gradebook "
        "before you upload.");
  if (is_worksheet && !book_.layout().status && assignment_.penalises())
    book_.remark("It has no Status column that the lab knows, so it does not say who was late.");
  ledger_.save();
  if (const auto notice = Published(ledger_.folder(), gradebook_name).write(book_.bytes()))
    book_.remark(*notice);
  return book_.remarks();
}

}  // namespace lab::classroom
