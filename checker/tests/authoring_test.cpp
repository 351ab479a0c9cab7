// Lessons as an instructor writes them, and the slips that one makes.
#include "tests/classroom/school.hpp"

#include "course/catalog/hints.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::tests {
namespace {

fs::path authored() { return root() / "checker/tests/authored"; }

// A copy of the course, which is the one that the lab takes while it lives.
class OwnCourse {
 public:
  OwnCourse() : chosen_("KERNEL_LAB_COURSE", home_.path()) {
    fs::copy(authored(), home_.path(), fs::copy_options::recursive);
  }

  void edit(const std::string& file, const std::string& old_part,
            const std::string& new_part) const {
    const fs::path path = home_.path() / "lessons" / file;
    REQUIRE(text_of(path).find(old_part) != std::string::npos);
    support::write_file(path, replaced(text_of(path), old_part, new_part));
  }
  static Result check_changed(const std::string& lesson, const std::string& old_part,
                              const std::string& new_part) {
    const std::string solution = text_of(course::find_lesson(lesson).solution());
    REQUIRE(solution.find(old_part) != std::string::npos);
    return check_text(lesson, replaced(solution, old_part, new_part));
  }

 private:
  TemporaryFolder home_;
  Variable chosen_;
};

}  // namespace

TEST_CASE("a tiled convolution with a float parameter, budgets and a time row takes 40 lines") {
  CHECK(support::split_lines(text_of(authored() / "lessons/30-convolution/cases.cpp")).size() <=
        40);
  const OwnCourse course;
  const Result verified = run_lab({"verify", "30", "--no-gpu"});
  CHECK_MESSAGE(verified.status == 0, verified.text);
  CHECK_SAYS(verified.text, "constant loads per 32 elements");
  CHECK_SAYS(verified.text, "time: estimated");
  CHECK(OwnCourse::check_changed("30", "gain * sum", "fabsf(gain) * sum").row("answers") ==
        "failed");
  // Only the largest shape has more elements than an int counts.
  CHECK(OwnCourse::check_changed("30", "out[std::size_t(r)", "out[(r)").status == 1);

  course.edit("30-convolution/lesson.toml", "most = 16", "most = 4");
  const Result over = run_lab({"verify", "30", "--no-gpu"});
  CHECK_SAYS(over.text, "the solution fails");
  CHECK_SAYS(over.text, "sectors loaded per 32 elements; the budget is 4");
}

TEST_CASE("any signature reaches the function whole") {
  const OwnCourse course;
  for (const char* lesson : {"31", "33"}) {
    const Result result = check(lesson, course::find_lesson(lesson).solution());
    CHECK_MESSAGE(result.status == 0, result.text);
  }
  CHECK(OwnCourse::check_changed("31", "float(big >> 32)", "0").row("answers") == "failed");
}

TEST_CASE("an index that wraps at 2^32 is found, though every value that it writes is right") {
  const TemporaryFolder home;
  REQUIRE(run_lab({"new", "30-scale", "--in", home.path()}).status == 0);
  const Variable course("KERNEL_LAB_COURSE", home.path());
  const fs::path cases = home.path() / "lessons/30-scale/cases.cpp";
  support::write_file(cases, replaced(text_of(cases), "1 << 30", "6'000'000'000"));
  const Result right = check("30", course::find_lesson("30").solution());
  for (const std::string_view row : judge::Row::names) CHECK(right.row(row) == "passed");
  const Result wrapped = OwnCourse::check_changed("30", "std::size_t{blockIdx.x}", "blockIdx.x");
  CHECK(wrapped.titles() == Words{"elements that no thread writes"});
  CHECK_SAYS(wrapped.text, "about where an unsigned ends");
}

TEST_CASE("a slip in lesson.toml is an error that names it") {
  for (const auto& [old_part, new_part, words] : std::initializer_list<std::array<std::string, 3>>{
           {"global_load_sectors", "global_load_sector", "the nearest is \"global_load_sectors\""},
           {"most = 16", "mots = 16", "the nearest is `most`"},
           {"most = 16", "most = \"16\"", "`most` must be a number"},
           {"most = 16\n", "", "`most` or `least`"},
           {"[[budget]]", "[[budgets]]", "the nearest is `budget`"},
           {"margin", "leeway", "the unknown key `leeway`"},
           {"margin = 1.5", "example = \"a.cu\"", "must stand above the first"},
           {"\"technique/30-convolution\",", "", "would never be checked"}}) {
    const OwnCourse course;
    course.edit("30-convolution/lesson.toml", old_part, new_part);
    const Result result = run_lab({"verify", "30", "--no-gpu"});
    CHECK(result.status == 3);
    CHECK_SAYS(result.text, words);
  }
}

TEST_CASE("cases that do not compile break only their own lesson") {
  const OwnCourse course;
  course.edit("30-convolution/cases.cpp", "Real sum", "float sum");
  const Result result = run_lab({"verify", "30", "33", "--no-gpu"});
  CHECK_SAYS(result.text, "Add up in a Real");
  CHECK_SAYS(result.text, "1 verified, 0 failed, 1 not judged");
}

TEST_CASE("a lesson can borrow a stock lesson's suites, and gets its budgets with them") {
  const TemporaryFolder home;
  const std::string solution = solution_of("17");
  write_files(
      home.path(),
      {{"lessons/40-again/lesson.toml",
        "title = \"Again\"\nauthor = \"me\"\nhints = []\nstarter_findings = [\"bank conflicts\"]\n"
        "suites = [\"answers/transpose\", \"faults/workload\", \"technique/transpose\"]\n"},
       {"lessons/40-again/.starter/lesson40.cu", replaced(solution, "side + 1]", "side]")},
       {"solutions/40-again/lesson40.cu", solution}});
  const Result result = run_lab({"verify", "40", "--in", home.path(), "--no-gpu"});
  CHECK_MESSAGE(result.status == 0, result.text);
  CHECK_SAYS(result.text, "the key `author`, which the lab does not use");
}

TEST_CASE("a lesson may name a finding by its id, for verify") {
  const OwnCourse course;
  const std::string title = "out of bounds in global memory";
  const std::string id = check("33", course::find_lesson("33").starter()).first_finding().at("id");
  course.edit("33-points/lesson.toml", title, "another finding");
  CHECK_SAYS(run_lab({"verify", "33", "--no-gpu"}).text, "\"" + title + "\" (id " + id + ")");
  course.edit("33-points/lesson.toml", "another finding", id);
  CHECK_SAYS(run_lab({"verify", "33", "--no-gpu"}).text, "1 verified, 0 failed");
}

TEST_CASE("a lesson may name a finding by its id, for its hints") {
  const TemporaryFolder folder;
  const fs::path edited = folder.path() / "edited.cu";
  course::Lesson lesson = course::find_lesson("05");
  support::write_file(edited, text_of(lesson.starter()) + "int unused;\n");
  judge::Verdict verdict;
  verdict.rows[judge::Row::faults].findings = {
      {.kind = "race", .title = "a title", .message = {}, .advice = {}, .id = "an_id"}};
  CHECK_FALSE(course::hints_fit(lesson, edited, verdict));
  lesson.later_findings = {"an_id"};
  CHECK(course::hints_fit(lesson, edited, verdict));
  std::swap(lesson.starter_findings, lesson.later_findings);
  CHECK(course::hints_fit(lesson, edited, verdict));
}

TEST_CASE("a lesson that makes no call cannot pass the faults row") {
  const TemporaryFolder home;
  write_files(
      home.path(),
      {{"lessons/40-idle/lesson.toml",
        "title = \"Idle\"\nhints = []\nstarter_findings = []\nsuites = [\"faults/workload\"]\n"}});
  const Variable course("KERNEL_LAB_COURSE", home.path());
  const Result result = check_text("40", "");
  CHECK(result.row("faults") == "unchecked");
  CHECK(result.status == 3);
  CHECK_SAYS(result.text, "must follow one that calls the learner's code");
}

}  // namespace lab::tests
