#include "classroom/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/changes.hpp"
#include "classroom/gradebook/upload.hpp"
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
        changes_(assignment, ledger),
        grades_(grades_header(assignment)) {}

  Results write() {
    results_.questions = policy_.questions();
    ask_about_lost_parts();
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

    changes_.save();
    results_.hidden = changes_.hidden();
    if (const auto notice = Published(folder, grades_name).write(grades_))
      results_.notices.push_back(*notice);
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
    changes_.add(person, marks);
    if (upload_) upload_->enter(person, marks);
    ++results_.students;
    if (marks.total())
      ++results_.graded;
    else
      list_as_not_graded(person, marks);
    if (!marks.lateness.penalty && !marks.total()) results_.how_late.push_back(person.id);
    if (person.sent && person.sent->source == Student::moodle) add_for_moodle(person, page, alias);
  }

  void ask_about_lost_parts() {
    std::set<std::string> parts;
    for (const HandEntry& entry : ledger_.journal.all_standing())
      if (entry.kind == HandEntry::mark) parts.insert(entry.part);
    for (const Column& column : columns_of(assignment_)) parts.erase(column.part);
    for (const std::string& part : parts)
      results_.questions.push_back(
          fmt::format("There are marks by hand for \"{}\", which is no longer a part. Was it "
                      "renamed? They count again under that name.",
                      part));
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
  ChangeLog changes_;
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
