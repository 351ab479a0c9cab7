#include "classroom/ledger.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>
#include <ranges>
#include <set>

#include "classroom/resubmission.hpp"
#include "classroom/scheme.hpp"
#include "classroom/stored.hpp"
#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {

namespace {

constexpr const char* journal_name = "by-hand";
constexpr const char* class_name = "class.json";
constexpr const char* card_name = "timed-on.txt";
constexpr std::size_t longest_folder_name = 80;
constexpr std::size_t sha256_digits = 64;
constexpr std::size_t digits_in_names = 16;

std::string sha256_of(const std::string& bytes) {
  const support::TemporaryFolder folder;
  support::write_file(folder.path() / "file", bytes);
  const support::Finished sum = support::run(
      {{toolchain::find_program("sha256sum").value_or("sha256sum"), "file"}, folder.path()});
  if (!sum.ending.succeeded()) throw support::CannotJudge("sha256sum fails: " + sum.output);
  return sum.output.substr(0, sha256_digits);
}

std::string version_of(const course::Lesson& lesson) {
  std::string all = course::code_of_cases(lesson);
  for (const course::Lesson::Suite& suite : lesson.suites) all += suite.name;
  for (const course::Budget& budget : lesson.rules.budgets)
    all += fmt::format("{} {} {} {}", fmt::join(budget.counters, " "), budget.per.value_or(-1),
                       budget.most.value_or(-1), budget.least.value_or(-1));
  all += fmt::to_string(lesson.rules.margin);
  for (const fs::path& file : {lesson.starter(), lesson.solution(), lesson.harness.value_or("")})
    all += support::read_file(file).value_or("");
  return support::digest(all);
}

std::string version_of(const Cases& cases) {
  if (!cases.any()) return "";
  std::string all = cases.partial_credit ? "partial credit" : "";
  for (const HiddenGroup& group : cases.hidden)
    all += fmt::format("\n{} {} {}", group.name, nlohmann::json(group.sizes).dump(),
                       course::code_from(group.cases));
  return support::digest(all);
}

}  // namespace

std::string file_name_for(const std::string& id) {
  std::string name = id.size() <= longest_folder_name ? id : "";
  for (char& c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        &c != name.data() && std::string_view("-.@ ").find(c) != std::string_view::npos;
    if (byte < 0x80 && !std::isalnum(byte) && !is_plain) c = '_';
  }
  return name == id ? name : name + "-" + support::digest(id);
}

Ledger::Ledger(const fs::path& folder)
    : journal(folder / journal_name), folder_(fs::weakly_canonical(fs::absolute(folder))) {
  if (exists()) {
    read();
    return;
  }
  for (const char* name :
       {"grades.csv", "gradebook.csv", "class.html", "feedback", "records", "changes.csv",
        "feedback.zip", "leaderboard.html", "similar", "similar.csv", "similar.html"})
    if (fs::exists(folder_ / name))
      throw support::UsageError(
          fmt::format("Grading would overwrite {}, which it did not make. Name another folder.",
                      support::shown_path(folder_ / name)));
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  if (!fs::is_directory(folder_))
    throw support::UsageError(fmt::format("Cannot make the folder {}: {}.",
                                          support::shown_path(folder_), error.message()));
  std::random_device entropy;
  contents.seed =
      (std::uint64_t{entropy()} << 20) ^ entropy();  // Few enough bits for any JSON reader.
}

void Ledger::read() try {
  contents = class_from(read_stored(folder_ / class_name).value_or(nlohmann::json()));
} catch (const nlohmann::json::exception&) {
  throw support::UsageError(fmt::format(
      "{} is damaged. The records beside it are untouched; grade into a new folder, and "
      "copy {} there if you gave marks by hand.",
      support::shown_path(folder_ / class_name), journal_name));
}

support::Descriptor Ledger::lock() {
  support::Descriptor file(open((folder_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) throw support::cannot_write(folder_, errno);
  // The children of a run that was killed hold it for a moment more.
  for (int tries = 0; flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
    if (tries == 20)
      throw support::UsageError(fmt::format("Another ./lab grade or ./lab mark is using {}.",
                                            support::shown_path(folder_)));
    usleep(100'000);
  }
  // Whoever held it may have written since.
  if (exists()) read();
  journal = Journal(folder_ / journal_name);
  return file;
}

bool Ledger::exists() const { return fs::exists(folder_ / class_name); }

void Ledger::save() const { write_stored(folder_ / class_name, json_of(contents)); }

void Ledger::remember_records() {
  for (const Job& job : jobs()) {
    const std::vector<fs::path> files = record_files(job);
    const auto found =
        std::ranges::find_if(files, [](const fs::path& at) { return fs::exists(at); });
    if (found != files.end())
      contents.students.at(job.student->id).work.at(job.lesson).last_record = found->filename();
  }
}

void Ledger::set_lessons(const Assignment& assignment) {
  const auto number = [](const Assignment::Part& part) { return part.lesson.number; };
  if (!contents.students.empty() && contents.title != assignment.title &&
      !std::ranges::equal(std::views::keys(contents.lessons), assignment.parts, {}, {}, number))
    throw support::UsageError(
        fmt::format("{} holds the marks for \"{}\". Name another folder for this assignment.",
                    support::shown_path(folder_), contents.title));
  contents.title = assignment.title;
  contents.scheme = scheme_of(assignment);
  const bool is_upgraded = std::exchange(contents.lab, config::version) != config::version;
  const std::map<std::string, Class::Lesson> before = std::exchange(contents.lessons, {});
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const std::string version = version_of(lesson);
    Class::Lesson& known = contents.lessons[lesson.number];
    known = {lesson.folder, {}, version, {}, part.cases, version_of(part.cases)};
    known.reference = lesson.reference.value_or(references_for(lesson.number));
    // An instructor's change to a lesson regrades it. An upgrade must not take back a mark.
    const auto old = before.find(lesson.number);
    if (old == before.end() || old->second.folder.filename() != lesson.folder.filename()) continue;
    if (is_upgraded || old->second.version == version) known.earlier = old->second.earlier;
    if (is_upgraded && old->second.version != version) known.earlier.push_back(old->second.version);
  }
}

std::vector<std::string> Ledger::merge(const Download& download) {
  std::vector<std::string> returned;
  for (Student student : download.students) {
    const auto known = contents.students.find(student.id);
    if (known == contents.students.end())
      student.sent_since = true;
    else
      carry_over(known->second, student, returned);
    contents.students[student.id] = student;
  }
  std::set<std::string> unmatched(contents.unmatched.begin(), contents.unmatched.end());
  unmatched.insert(download.unmatched.begin(), download.unmatched.end());
  contents.unmatched.assign(unmatched.begin(), unmatched.end());
  return returned;
}

void Ledger::fix(Student& student, const Student& choices) {
  for (const auto& [lesson, choice] : choices.work) {
    if (choice.sha256.empty())
      throw support::UsageError(fmt::format("{}: {}", choices.id, choice.note));
    Work& work = student.work[lesson];
    work = {choice.sha256, choice.sent_as, "The instructor chose the file.", work.offer, true,
            work.regrades, choice.headers};
  }
}

void Ledger::regrade_all() {
  if (std::exchange(contents.regrading_all, true)) return;
  for (auto& [id, student] : contents.students)
    for (auto& [lesson, work] : student.work) ++work.regrades;
}

void Ledger::end_regrade() {
  contents.regrading_all =
      contents.regrading_all && std::ranges::any_of(jobs(), [&](const Job& job) {
        return !is_done(job) && !fs::exists(failure_file(job));
      });
}

fs::path Ledger::source_file(const Student& student, const std::string& lesson,
                             const std::string& sha256) const {
  const std::string digits = sha256.substr(0, digits_in_names);
  return folder_ / "records" / file_name_for(student.id) /
         (lesson.empty() ? fmt::format("header-{}.cuh", digits)
                         : fmt::format("lesson{}-{}.cu", lesson, digits));
}

Keep Ledger::keeper() const {
  return [this](const Student& student, const std::string& lesson, const std::string& bytes) {
    std::string sha256 = sha256_of(bytes);
    update_file(source_file(student, lesson, sha256), bytes);
    return sha256;
  };
}

std::vector<Job> Ledger::jobs() const {
  std::vector<Job> all;
  for (const auto& [id, student] : contents.students)
    for (const auto& [lesson, work] : student.work)
      if (!work.sha256.empty() && contents.lessons.contains(lesson))
        all.push_back({&student, lesson});
  return all;
}

bool Ledger::is_done(const Job& job) const { return record_of(job).has_value(); }

std::size_t Ledger::count_pending() const {
  return std::ranges::count_if(jobs(), [&](const Job& job) { return !is_done(job); });
}

std::size_t Ledger::count_from_older_labs() const {
  return std::ranges::count_if(
      jobs(), [&](const Job& job) { return is_done(job) && !fs::exists(record_file(job)); });
}

fs::path Ledger::source_of(const Job& job) const {
  return source_file(*job.student, job.lesson, job.student->work.at(job.lesson).sha256);
}

std::map<std::string, fs::path> Ledger::headers_of(const Job& job) const {
  std::map<std::string, fs::path> files;
  for (const auto& [name, sha256] : job.student->work.at(job.lesson).headers)
    files[name] = source_file(*job.student, "", sha256);
  return files;
}

// Its name is a hash of all that the verdict depends on, so that a change of any makes a new
// record.
fs::path Ledger::record_file(const Job& job, const std::string& version) const {
  const Work& work = job.student->work.at(job.lesson);
  std::string inputs = fmt::format("{} {} {}{}", contents.seed, version, work.regrades,
                                   contents.lessons.at(job.lesson).cases_version);
  for (const auto& [name, sha256] : work.headers) inputs += fmt::format(" {} {}", name, sha256);
  return source_of(job).replace_extension(support::digest(inputs) + ".json");
}

fs::path Ledger::record_file(const Job& job) const {
  return record_file(job, contents.lessons.at(job.lesson).version);
}

std::vector<fs::path> Ledger::record_files(const Job& job) const {
  std::vector files{record_file(job)};
  for (const std::string& version : contents.lessons.at(job.lesson).earlier)
    files.push_back(record_file(job, version));
  return files;
}

std::optional<nlohmann::json> Ledger::record_of(const Job& job) const {
  for (const fs::path& file : record_files(job))
    if (auto record = read_stored(file)) return record;
  return std::nullopt;
}

std::optional<nlohmann::json> Ledger::last_record_of(const Job& job) const {
  return read_stored(source_of(job).parent_path() / job.student->work.at(job.lesson).last_record);
}

std::optional<std::string> Ledger::ptx_of(const Job& job) const {
  for (fs::path file : record_files(job))
    if (auto ptx = support::read_file(file.replace_extension("ptx"))) return ptx;
  return std::nullopt;
}

fs::path Ledger::failure_file(const Job& job) const {
  return record_file(job).replace_extension("txt");
}

std::string Ledger::failure_of(const Job& job) const {
  return support::read_file(failure_file(job)).value_or("Grading did not reach it.");
}

void Ledger::write_record(const Job& job, nlohmann::json result) const {
  const Work& work = job.student->work.at(job.lesson);
  result.update({{"id", job.student->id}, {"sent_as", work.sent_as}, {"sha256", work.sha256}});
  if (!work.headers.empty()) result["headers"] = work.headers;
  if (const std::string ptx = result.value("ptx", ""); !ptx.empty())
    update_file(record_file(job).replace_extension("ptx"), ptx);
  result.erase("ptx");
  write_stored(record_file(job), std::move(result));
  fs::remove(failure_file(job));
}

void Ledger::write_failure(const Job& job, const std::string& why) const {
  support::replace_file(failure_file(job), why);
}

fs::path Ledger::references_for(const std::string& lesson) const {
  return folder_ / "references" / (lesson + "-" + contents.lessons.at(lesson).version);
}

fs::path Ledger::calibration_file(const std::string& lesson, const std::string& card) const {
  const std::string inputs =
      fmt::format("{} {} {}", contents.seed, contents.lessons.at(lesson).cases_version, card);
  return references_for(lesson) / fmt::format("starter.{}.json", support::digest(inputs));
}

std::optional<std::string> Ledger::card() const { return support::read_file(folder_ / card_name); }

std::string Ledger::claim_card(const std::string& name) const {
  const support::TemporaryFolder drafts(folder_);
  support::replace_file(drafts.path() / card_name, name);
  // Unlike a rename, a link never replaces. Not every file system has them.
  if (link((drafts.path() / card_name).c_str(), (folder_ / card_name).c_str()) != 0 && !card())
    support::replace_file(folder_ / card_name, name);
  return card().value_or(name);
}

}  // namespace lab::classroom
