// What users made with the first release still works. released/README.md says how each was made.
#include "classroom/ledger.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

fs::path released() { return root() / "checker/tests/released"; }

void copy_released(const std::string& name, const fs::path& to) {
  fs::copy(released() / name, to, fs::copy_options::recursive);
}

void check_verifies(const std::string& number) {
  const Result result = run_lab({"verify", number, "--in", released() / "course", "--no-gpu"});
  CHECK_SAYS(result.text, "1 verified, 0 failed");
  CHECK(result.status == 0);
}

json rewordings() { return json::parse(text_of(root() / "lessons/reworded.json")); }

}  // namespace

TEST_CASE("a lesson from the released ./lab new is graded, and can be started blank") {
  check_verifies("30");
  const TemporaryFolder home;
  copy_released("course", home.path());
  const Variable course("KERNEL_LAB_COURSE", home.path());
  CHECK(run_lab({"reset", "30", "--blank"}).status == 0);
  const Result result = run_lab({"check", "30", "--no-gpu"});
  CHECK(result.status == 1);
  CHECK_SAYS(result.text, "Check that the kernel is launched");
}

TEST_CASE("a lesson on the released headers is graded, though named as a stock one in every way") {
  check_verifies("17");
}

TEST_CASE("a lesson may include every released header of the judge, and use its names") {
  const TemporaryFolder home;
  copy_released("course", home.path());
  std::string code;
  for (const std::string_view header :
       {"bench",    "cache",  "call",          "card",    "cases",     "channel",   "check",
        "compiler", "config", "diagnostics",   "endings", "footprint", "grading",   "launch",
        "lesson",   "mpi",    "outside_cases", "process", "program",   "recording", "reference",
        "reports",  "run",    "sweep",         "text",    "timing",    "verdict",   "worker"})
    code += "#include \"judge/" + std::string(header) + ".hpp\"\n";
  code += R"(
    using namespace lab::judge;
    std::string use_released_names(const Lesson& lesson, const Audience&, const Bench&, const Mpi&,
                                   const Site& site, const Finding& finding) {
      const lab::judge::TemporaryFolder folder;
      const lab::judge::Program program = *compile(lesson.file(), CompileOptions{}).program;
      if (!same_mistake(finding, finding)) throw Unsupported("it", program.locate({site}));
      if (!find_program("sh")) throw lab::judge::CannotJudge(lab::config::root);
      if (lab::judge::run(Command{{"true"}}).output != grouped(1)) lab::judge::fail(finding);
      load_cases(lab::judge::grading().lesson());
      return lab::judge::read_file(binary_in(folder.path())).value_or(site.lines[0].first);
    }
  )";
  support::write_file(home.path() / "lessons/30-scale-an-array/names.cpp", code);
  CHECK_SAYS(run_lab({"verify", "30", "--in", home.path(), "--no-gpu"}).text,
             "1 verified, 0 failed");
}

TEST_CASE("released progress opens whole, whether or not git merged the new comments in") {
  const TemporaryFolder home;
  fs::copy(root() / "lessons", home.path() / "lessons", fs::copy_options::recursive);
  write_files(home.path(), {{".progress/progress.json", text_of(released() / "progress.json")}});
  const Variable course("KERNEL_LAB_COURSE", home.path());
  for (const bool merged : {false, true}) {
    for (const std::string number : {"00", "05"}) {
      const std::string sent =
          text_of(released() / "submissions/ann" / ("lesson" + number + ".cu"));
      std::string text = sent;
      for (const json& change : merged ? rewordings() : json::array())
        if (const std::string was = change.at("was"); text.find(was) != std::string::npos)
          text = replaced(text, was, change.at("now").get<std::string>());
      CHECK((text != sent) == merged);
      support::write_file(course::find_lesson(number).file(), text);
    }
    REQUIRE(run_lab({"list", "--json", home.path() / "list.json"}).status == 0);
    const json listing = json::parse(text_of(home.path() / "list.json"));
    CHECK(listing.at("notice").is_null());
    CHECK(listing.at("passed") == 2);
    CHECK(listing.at("current") == "06");
    std::map<std::string, int> hints;
    for (const json& lesson : listing.at("lessons"))
      if (lesson.at("hints_seen") != 0) hints[lesson.at("lesson")] = lesson.at("hints_seen");
    CHECK(json(hints) == json{{"05", 2}, {"06", 1}});
  }
}

TEST_CASE("each rewording that the released progress allows for is in a starter") {
  std::string starters;
  for (const course::Lesson& lesson : lessons()) starters += text_of(lesson.starter());
  for (const json& change : rewordings()) CHECK(Text{starters} == Holding{change.at("now")});
}

TEST_CASE("released class results keep their marks, until the instructor asks for a regrade") {
  const School school;
  support::write_file(school / "hw.toml", text_of(released() / "hw.toml"));
  copy_released("submissions", school / "submissions");
  copy_released("marks", school / "out");
  fs::remove(school / "out/grades.csv");
  for (int run = 0; run < 2; ++run) {
    const Result result = school.grade();
    REQUIRE_MESSAGE(result.status == 0, result.text);
    CHECK_SAYS(result.text, "Still to grade: 0");
    CHECK_SAYS(result.text, "Marks kept from an older version of the lab: 4");
    CHECK(text_of(school / "out/grades.csv") == text_of(released() / "marks/grades.csv"));
  }
  CHECK_SAYS(school.feedback("bob"), "out of bounds in shared memory");
  if (!can_grade()) return;

  const Result regraded = school.grade({"--no-gpu", "--regrade", "bob"});
  REQUIRE_MESSAGE(regraded.status == 0, regraded.text);
  CHECK_SAYS(regraded.text, "Marks kept from an older version of the lab: 2");
  CHECK(school.records("bob").size() == 4);
  CHECK(text_of(school / "out/grades.csv") == text_of(released() / "marks/grades.csv"));
}

TEST_CASE("after an upgrade, an instructor's change to a lesson still regrades it") {
  const TemporaryFolder home;
  fs::copy(root() / "lessons", home.path() / "lessons", fs::copy_options::recursive);
  copy_released("marks", home.path() / "marks");
  const Variable course("KERNEL_LAB_COURSE", home.path());
  const classroom::Assignment assignment = classroom::load_assignment(released() / "hw.toml");
  classroom::Ledger ledger(home.path() / "marks");
  ledger.set_lessons(assignment);
  CHECK(ledger.count_pending() == 0);
  support::write_file(assignment.parts[1].lesson.starter(), "// Another starter.\n");
  ledger.set_lessons(assignment);
  CHECK(ledger.count_pending() == 2);
}

}  // namespace lab::tests
