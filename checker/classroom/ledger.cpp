#include "classroom/ledger.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>
#include <ranges>
#include <set>

#include "config.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::classroom {

NLOHMANN_JSON_SERIALIZE_ENUM(Student::Source, {{Student::folder, "folder"},
                                               {Student::canvas, "canvas"},
                                               {Student::moodle, "moodle"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Student::Ruling, {{Student::no_ruling, nullptr},
                                               {Student::ruled_late, "late"},
                                               {Student::ruled_on_time, "on time"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Work, sha256, sent_as, note, offer, fixed, regrades)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Student, id, name, source, late, ruling, work, unused, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Class::Lesson, folder, reference, version, earlier)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Class, lab, title, column, seed, use_card, sandbox, lessons,
                                   students, unmatched)

namespace {

constexpr unsigned ledger_format = 1;
constexpr const char* class_name = "class.json";
constexpr const char* card_name = "timed-on.txt";
constexpr std::size_t longest_folder_name = 80;
constexpr std::size_t sha256_digits = 64;
constexpr std::size_t digits_in_names = 16;

std::string dumped(nlohmann::json document) {
  document["format"] = ledger_format;
  return document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

// Nothing if it is damaged.
std::optional<nlohmann::json> parsed(const fs::path& file) {
  nlohmann::json document = nlohmann::json::parse(
      support::normalise_source(support::read_file(file).value_or("")), nullptr, false);
  if (!document.is_object()) return std::nullopt;
  if (document["format"] > ledger_format)
    throw support::UsageError(fmt::format("{} was written by a newer Kernel Lab. Use that one.",
                                          support::shown_path(file)));
  return document;
}

// Older labs wrote fewer fields.
nlohmann::json completed(nlohmann::json contents) {
  contents.emplace("lab", "");
  for (nlohmann::json& lesson : contents.at("lessons"))
    lesson.emplace("earlier", nlohmann::json::array());
  return contents;
}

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

}  // namespace

std::string file_name_for(const Student& student) {
  std::string name = student.id.size() <= longest_folder_name ? student.id : "";
  for (char& c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        &c != name.data() && std::string_view("-.@ ").find(c) != std::string_view::npos;
    if (byte < 0x80 && !std::isalnum(byte) && !is_plain) c = '_';
  }
  return name == student.id ? name : name + "-" + support::digest(student.id);
}

Ledger::Ledger(const fs::path& folder) : folder_(fs::weakly_canonical(fs::absolute(folder))) {
  const fs::path file = folder_ / class_name;
  if (fs::exists(file)) {
    try {
      contents = completed(parsed(file).value_or(nlohmann::json()));
    } catch (const nlohmann::json::exception&) {
      throw support::UsageError(fmt::format(
          "{} is damaged. The records beside it are untouched; grade into a new folder.",
          support::shown_path(file)));
    }
    return;
  }
  for (const char* name : {"grades.csv", "gradebook.csv", "class.html", "feedback", "records"})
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

support::Descriptor Ledger::lock() const {
  support::Descriptor file(open((folder_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) throw support::cannot_write(folder_, errno);
  // The children of a run that was killed hold it for a moment more.
  for (int tries = 0; flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
    if (tries == 20)
      throw support::UsageError(
          fmt::format("Another ./lab grade is using {}.", support::shown_path(folder_)));
    usleep(100'000);
  }
  return file;
}

bool Ledger::exists() const { return fs::exists(folder_ / class_name); }

void Ledger::save() const { support::replace_file(folder_ / class_name, dumped(contents)); }

void Ledger::set_lessons(const Assignment& assignment) {
  const auto number = [](const Assignment::Part& part) { return part.lesson.number; };
  if (!contents.students.empty() && contents.title != assignment.title &&
      !std::ranges::equal(std::views::keys(contents.lessons), assignment.parts, {}, {}, number))
    throw support::UsageError(
        fmt::format("{} holds the marks for \"{}\". Name another folder for this assignment.",
                    support::shown_path(folder_), contents.title));
  contents.title = assignment.title;
  const bool is_upgraded = std::exchange(contents.lab, config::version) != config::version;
  const std::map<std::string, Class::Lesson> before = std::exchange(contents.lessons, {});
  for (const Assignment::Part& part : assignment.parts) {
    const course::Lesson& lesson = part.lesson;
    const std::string version = version_of(lesson);
    Class::Lesson& known = contents.lessons[lesson.number];
    known = {lesson.folder,
             lesson.reference.value_or(folder_ / "references" / (lesson.number + "-" + version)),
             version};
    // An instructor's change to a lesson regrades it. An upgrade must not take back a mark.
    const auto old = before.find(lesson.number);
    if (old == before.end() || old->second.folder.filename() != lesson.folder.filename()) continue;
    if (is_upgraded || old->second.version == version) known.earlier = old->second.earlier;
    if (is_upgraded && old->second.version != version) known.earlier.push_back(old->second.version);
  }
}

void Ledger::merge(const Download& download) {
  for (Student student : download.students) {
    if (const auto known = contents.students.find(student.id); known != contents.students.end()) {
      const Student& before = known->second;
      if (student.source == Student::folder) {  // It says nothing but the id.
        student.name = before.name;
        student.source = before.source;
        student.late = before.late;
      }
      for (const auto& [lesson, work] : before.work) {
        const auto [entry, added] = student.work.try_emplace(lesson, work);
        Work& now = entry->second;
        now.regrades = work.regrades;
        if (work.fixed && now.offer == work.offer) now = work;
        if (added && now.note.empty()) now.note = "The file from an earlier run is kept.";
      }
      student.ruling = before.ruling;
    }
    contents.students[student.id] = student;
  }
  std::set<std::string> unmatched(contents.unmatched.begin(), contents.unmatched.end());
  unmatched.insert(download.unmatched.begin(), download.unmatched.end());
  contents.unmatched.assign(unmatched.begin(), unmatched.end());
}

void Ledger::fix(const Download& choices) {
  for (const Student& chosen : choices.students)
    for (const auto& [lesson, choice] : chosen.work) {
      if (choice.sha256.empty())
        throw support::UsageError(fmt::format("{}: {}", chosen.id, choice.note));
      Work& work = student(chosen.id).work[lesson];
      work = {choice.sha256, choice.sent_as, "The instructor chose the file.",
              work.offer,    true,           work.regrades};
    }
}

Student& Ledger::student(const std::string& id) {
  if (contents.students.contains(id)) return contents.students.at(id);
  throw support::UsageError(fmt::format("No student has the id \"{}\". The ids are in {}.", id,
                                        support::shown_path(folder_ / "grades.csv")));
}

fs::path Ledger::source_file(const Student& student, const std::string& lesson,
                             const std::string& sha256) const {
  return folder_ / "records" / file_name_for(student) /
         fmt::format("lesson{}-{}.cu", lesson, sha256.substr(0, digits_in_names));
}

Keep Ledger::keeper() const {
  return [this](const Student& student, const std::string& lesson, const std::string& bytes) {
    std::string sha256 = sha256_of(bytes);
    const fs::path file = source_file(student, lesson, sha256);
    fs::create_directories(file.parent_path());
    if (support::read_file(file) != bytes) support::replace_file(file, bytes);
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

// Named for all that the verdict depends on, so that a change of any makes a new record.
fs::path Ledger::record_file(const Job& job, const std::string& version) const {
  const std::string stamp = support::digest(
      fmt::format("{} {} {}", contents.seed, version, job.student->work.at(job.lesson).regrades));
  return source_of(job).replace_extension(stamp + ".json");
}

fs::path Ledger::record_file(const Job& job) const {
  return record_file(job, contents.lessons.at(job.lesson).version);
}

std::optional<nlohmann::json> Ledger::record_of(const Job& job) const {
  if (auto record = parsed(record_file(job))) return record;
  for (const std::string& version : contents.lessons.at(job.lesson).earlier)
    if (auto record = parsed(record_file(job, version))) return record;
  return std::nullopt;
}

std::string Ledger::failure_of(const Job& job) const {
  return support::read_file(record_file(job).replace_extension("txt"))
      .value_or("Grading did not reach it.");
}

void Ledger::write_record(const Job& job, nlohmann::json result) const {
  const Work& work = job.student->work.at(job.lesson);
  result.update({{"id", job.student->id}, {"sent_as", work.sent_as}, {"sha256", work.sha256}});
  support::replace_file(record_file(job), dumped(result));
  fs::remove(record_file(job).replace_extension("txt"));
}

void Ledger::write_failure(const Job& job, const std::string& why) const {
  support::replace_file(record_file(job).replace_extension("txt"), why);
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
