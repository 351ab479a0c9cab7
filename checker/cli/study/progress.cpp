#include "cli/study/progress.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/output.hpp"
#include "cli/study/reworded.hpp"
#include "cli/study/storage.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int format = 1;

struct NewerFormat {
  std::uint64_t format;
};

fs::path progress_file() { return study_folder() / "progress.json"; }

void require(bool holds) {
  if (!holds) throw std::invalid_argument("not a record of progress");
}

std::string own_part(const std::string& digests) { return digests.substr(0, digests.find(' ')); }

// A record may hold the file's own digest alone.
bool stands(const std::string& passed, const std::string& now) {
  return !passed.empty() && (passed == now || passed == own_part(now));
}

// An update's rewording of a comment is no change of the learner's.
bool stands_reworded(const std::string& passed, const std::string& now, const fs::path& file) {
  if (passed.empty() || now.empty()) return false;
  const std::string before =
      as_first_worded(support::normalise_source(support::read_file(file).value_or("")));
  return stands(passed, support::digest(before) + now.substr(own_part(now).size()));
}

}  // namespace

std::string fingerprint(const fs::path& file) {
  const auto bytes = support::read_file(file);
  if (!bytes) return "";
  std::string digests = support::digest(support::normalise_source(*bytes));
  for (const support::SourceFile& header :
       support::headers_of({file, *bytes}, toolchain::header_beside))
    digests += " " + support::digest(support::normalise_source(header.bytes));
  return digests;
}

Progress::Kept Progress::parse(const std::string& text) {
  const json document = json::parse(support::normalise_source(text));
  const json& version = document.at("format");
  if (version.is_number_unsigned() && version > format) throw NewerFormat{version};
  require(version == format && document.at("lessons").is_object());
  Kept kept{document.value("last_opened", ""), {}};
  for (const auto& [number, entry] : document.at("lessons").items()) {
    require(entry.at("hints").is_number_unsigned());
    kept.lessons[number] = {entry.at("passed"), entry.at("hints")};
  }
  return kept;
}

std::string Progress::serialise() const {
  json lessons = json::object();
  for (const auto& [number, record] : kept_.lessons)
    lessons[number] = {{"passed", record.passed}, {"hints", record.hints}};
  const json document{{"format", format}, {"last_opened", kept_.last_opened}, {"lessons", lessons}};
  return document.dump(2) + "\n";
}

void Progress::reload() {
  if (unsaved_) return;
  const std::string name = support::shown_path(progress_file());
  if (std::exchange(state_, State::usable) != State::usable) notice_.clear();
  std::error_code error;
  if (!exists(progress_file(), error) && !error) {
    kept_ = {};
    return;
  }
  const auto text = support::read_file(progress_file());
  if (!text) {
    state_ = State::untouchable;
    notice_ = fmt::format(
        "Your progress, in {}, cannot be read, so none is shown or saved. Look at the file's owner "
        "and permissions.",
        name);
    return;
  }
  try {
    kept_ = parse(*text);
  } catch (const NewerFormat& newer) {
    state_ = State::untouchable;
    notice_ = fmt::format(
        "Your progress, in {}, was saved by a newer Kernel Lab (format {}; this one knows {}). It "
        "is left as it is, and none is shown or saved until you update the lab.",
        name, newer.format, format);
  } catch (const std::exception&) {
    state_ = State::damaged;
    notice_ = fmt::format(
        "Your progress, in {}, is damaged and cannot be shown. Your code is not affected: each "
        "lesson that you had passed counts again once it is checked.",
        name);
  }
}

void Progress::change(const std::function<void()>& edit) {
  bool edited = false;
  try {
    const support::Descriptor lock = lock_study_folder();
    reload();  // Another lab may have written since.
    edit();
    edited = true;
    if (state_ == State::untouchable || unsaved_) {
      unsaved_ = true;
      return;
    }
    if (state_ == State::damaged) {
      const fs::path copy = unused_name(study_folder() / "damaged.json");
      fs::rename(progress_file(), copy);
      state_ = State::usable;
      notice_ = fmt::format(
          "The record of your progress was damaged, so a new one is begun. The old one is kept as "
          "{}. Each lesson that you had passed counts again once it is checked.",
          support::shown_path(copy));
    }
    support::replace_file(progress_file(), serialise());
  } catch (const std::runtime_error& error) {
    if (!edited) edit();
    unsaved_ = true;
    notice_ = fmt::format("Your progress is not being saved. {}", error.what());
  }
}

void Progress::print_notice() const {
  if (notice_.empty()) return;
  std::fflush(stdout);
  fmt::print(stderr, "\n{}\n",
             report::wrap(report::printable(notice_), 0, style_for(stderr).width));
}

Progress::Record Progress::record(const course::Lesson& lesson) const {
  const auto found = kept_.lessons.find(lesson.number);
  return found == kept_.lessons.end() ? Record{} : found->second;
}

Standing Progress::standing(const course::Lesson& lesson) const {
  const std::string now = fingerprint(lesson.file());
  const std::string passed = record(lesson).passed;
  if (stands(passed, now) || stands_reworded(passed, now, lesson.file())) return Standing::passed;
  if (own_part(now) == own_part(fingerprint(lesson.starter()))) return Standing::not_started;
  return passed.empty() ? Standing::started : Standing::lapsed;
}

std::size_t Progress::hints_seen(const course::Lesson& lesson) const {
  return std::min(record(lesson).hints, lesson.hints.size());
}

void Progress::note_check(const course::Lesson& lesson, const std::string& checked,
                          judge::ExitStatus outcome) {
  // After a save during the check, there is no knowing which text was judged.
  if (checked.empty() || checked != fingerprint(lesson.file())) return;
  reload();
  const std::string passed = record(lesson).passed;
  if (outcome == judge::passed && passed != checked)
    change([&] { kept_.lessons[lesson.number].passed = checked; });
  if (outcome == judge::not_passed && standing(lesson) == Standing::passed)
    change([&] { kept_.lessons[lesson.number].passed.clear(); });
}

std::size_t Progress::note_hint(const course::Lesson& lesson, std::size_t which) {
  change([&] {
    const std::size_t seen = hints_seen(lesson);
    if (which == 0) which = std::min(seen + 1, lesson.hints.size());
    kept_.lessons[lesson.number].hints = std::max(seen, which);
  });
  return which;
}

void Progress::note_opened(const course::Lesson& lesson) {
  change([&] { kept_.last_opened = lesson.number; });
}

void Progress::forget(const course::Lesson& lesson) {
  change([&] { kept_.lessons.erase(lesson.number); });
}

}  // namespace lab::cli
