#include "classroom/resubmission.hpp"

#include <fmt/format.h>

namespace lab::classroom {
namespace {

// Returns whether the file is another one.
bool renew(const Work& before, Work& now, bool from_older_lab) {
  // An older lab's offer has no part for headers.
  if (before.fixed &&
      (now.offer == before.offer || (from_older_lab && now.offer.starts_with(before.offer))))
    now = before;
  now.regrades = before.regrades;
  now.replaced = before.replaced;
  if (now.sha256 == before.sha256) {
    now.last_record = before.last_record;
    return now.headers != before.headers && !from_older_lab;
  }
  if (!before.sha256.empty()) now.replaced.push_back(before.sha256);
  return true;
}

}  // namespace

void carry_over(const Student& before, Student& now, std::vector<std::string>& returned) {
  if (now.source == Student::folder) {  // It says nothing but the id.
    now.name = before.name;
    now.source = before.source;
    now.late = before.late;
    now.moodle_prefix = before.moodle_prefix;
  }
  bool has_sent = false;
  for (auto& [lesson, work] : now.work) {
    has_sent |= !before.work.contains(lesson) ||
                renew(before.work.at(lesson), work, before.predates_worksheets);
    if (std::erase(work.replaced, work.sha256) != 0)
      returned.push_back(fmt::format("{} ({}): {}", now.name, now.id, work.sent_as));
  }
  for (const auto& [lesson, work] : before.work)
    if (const auto [kept, added] = now.work.try_emplace(lesson, work); added && work.note.empty())
      kept->second.note = "The file from an earlier run is kept.";
  now.predates_worksheets = before.predates_worksheets && !has_sent;
  now.sent_since = before.sent_since || has_sent;
  now.ruling = before.ruling;
  if (!has_sent) {
    now.ruled_late_by = before.ruled_late_by;
    now.ruled_sent_at = before.ruled_sent_at;
  } else if ((before.ruled_late_by != 0 || before.ruled_sent_at != 0) &&
             now.source != Student::folder) {
    now.ruling = Student::no_ruling;  // The days were those of other files.
  }
}

}  // namespace lab::classroom
