#include "classroom/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradebook/exchange.hpp"
#include "classroom/pages/class_page.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/pages/leaderboard.hpp"
#include "classroom/published.hpp"
#include "classroom/stored.hpp"
#include "support/files.hpp"

namespace lab::classroom {
namespace {

constexpr const char* feedback_zip = "feedback.zip";

// Moodle finds whose a file is by its name, which must be as in the download.
std::string name_in_feedback_zip(const Student& student) {
  return (student.moodle_prefix.empty()
              ? fmt::format("{}_{}_assignsubmission_file/", student.name, student.id)
              : student.moodle_prefix) +
         "feedback.html";
}

void log_changes(const fs::path& file, const std::vector<Change>& changes) {
  if (changes.empty()) return;
  std::string log = support::read_file(file).value_or("when,id,name,part,before,after\n");
  if (!log.ends_with('\n')) log += '\n';
  for (const Change& change : changes)
    log += fmt::format("{},{},{},{},{},{}\n", utc_text(std::time(nullptr)), csv_text(change.id),
                       csv_text(change.name), csv_text(change.heading), csv_text(change.before),
                       change.after);
  update_file(file, log);
}

class ResultWriter {
 public:
  ResultWriter(const Assignment& assignment, Ledger& ledger)
      : assignment_(assignment),
        ledger_(ledger),
        people_(ledger),
        policy_(assignment, people_),
        upload_(Upload::open(ledger, assignment)),
        page_(assignment),
        leaderboard_(assignment),
        grades_(grades_header(assignment)) {}

  Results write() {
    results_.questions = policy_.questions();
    for (const Person& person : people_.all()) {
      if (!person.sent)
        results_.absent.push_back(fmt::format("{} ({}){}", person.name, person.id,
                                              person.enrolled->excused ? ", who is excused" : ""));
      if (person.sent || ledger_.journal.has_marks_for(person.keys[0])) add(person);
    }
    for (const auto& [part, ids] : unmarked_)
      results_.not_graded.push_back(fmt::format(
          "These lack only a mark for {}, from ./lab mark: {}", part, fmt::join(ids, ", ")));
    const fs::path& folder = ledger_.folder();
    remove_stale_pages();
    update_file(folder / "class.html", page_.text(ledger_, results_.not_graded, results_.absent));
    update_file(folder / "leaderboard.html", leaderboard_.text(ledger_));
    results_.has_feedback_zip = !for_moodle_.empty() && has_archive_library();
    if (results_.has_feedback_zip) write_zip(folder / feedback_zip, for_moodle_);

    const Published grades(folder, grades_name);
    const fs::path before = fs::exists(grades.written()) ? grades.written() : grades.file();
    results_.changes =
        changes_between(support::read_file(before).value_or(""), grades_, assignment_);
    log_changes(folder / "changes.csv", results_.changes);
    if (const auto notice = grades.write(grades_)) results_.notices.push_back(*notice);
    if (upload_) results_.gradebook = upload_->publish();
    return results_;
  }

 private:
  void add(const Person& person) {
    const Marks marks = marks_of(person, assignment_, ledger_, policy_);
    const HandEntry* note = person.entry(ledger_.journal, HandEntry::note, "");
    const std::string notes = sentences({marks.notes, note ? note->text : ""});
    const std::string alias = person.sent ? ledger_.contents.aliases.at(person.sent->id) : "";
    const fs::path feedback = fs::path("feedback") / (file_name_for(person.id) + ".html");
    const std::string page = feedback_page(assignment_, person, marks, alias);
    update_file(ledger_.folder() / feedback, page);
    pages_.insert(feedback.filename());
    grades_ += grades_row(person, marks, notes);
    page_.add(person, marks, notes, feedback);
    leaderboard_.add(alias, marks);
    if (upload_) upload_->enter(person, marks);
    ++results_.students;
    if (marks.total())
      ++results_.graded;
    else
      list_as_not_graded(person, marks);
    if (!marks.lateness.penalty && !marks.total()) results_.how_late.push_back(person.id);
    if (person.sent && person.sent->source == Student::moodle) add_for_moodle(person, page, alias);
  }

  void list_as_not_graded(const Person& person, const Marks& marks) {
    auto mark = marks.parts.begin() + std::ssize(assignment_.parts);
    if (!marks.lateness.penalty ||
        std::any_of(marks.parts.begin(), mark, [](const Mark& lesson) { return !lesson.points; }))
      return results_.not_graded.push_back(fmt::format("{}: {}", person.id, marks.notes));
    for (const Assignment::HandPart& part : assignment_.by_hand)
      if (!(mark++)->points) unmarked_[part.name].push_back(person.id);
  }

  // A group's file goes to all its members, so it has nothing that is one member's alone.
  void add_for_moodle(const Person& person, const std::string& page, const std::string& alias) {
    const auto [entry, is_new] = for_moodle_.try_emplace(name_in_feedback_zip(*person.sent), page);
    if (!is_new || !person.in_team()) return;
    const Person team = people_.sender_of(*person.sent);
    entry->second =
        feedback_page(assignment_, team, marks_of(team, assignment_, ledger_, policy_), alias);
  }

  // A page under a group's number could be sent to the participant who has that number.
  void remove_stale_pages() const {
    for (const auto& [id, student] : ledger_.contents.students)
      if (const std::string name = file_name_for(id) + ".html"; !pages_.contains(name))
        fs::remove(ledger_.folder() / "feedback" / name);
  }

  const Assignment& assignment_;
  Ledger& ledger_;
  People people_;
  LatePolicy policy_;
  std::optional<Upload> upload_;
  ClassPage page_;
  Leaderboard leaderboard_;
  std::string grades_;
  std::set<std::string> pages_;
  std::map<std::string, std::string> for_moodle_;
  std::map<std::string, std::vector<std::string>> unmarked_;  // Ids, by the hand part.
  Results results_;
};

}  // namespace

Notices take_edits(Ledger& ledger, const Assignment& assignment) {
  Notices notices = take_edits_to_grades(ledger, assignment);
  std::ranges::move(take_edits_to_gradebook(ledger, assignment), std::back_inserter(notices));
  return notices;
}

Results write_results(const Assignment& assignment, Ledger& ledger) {
  draw_aliases(ledger.contents);
  ledger.save();
  return ResultWriter(assignment, ledger).write();
}

}  // namespace lab::classroom
