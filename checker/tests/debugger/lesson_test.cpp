// The debugger on lessons.
#include "tests/debugger/transcript.hpp"
#include "tests/study/learner.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {

TEST_CASE("lesson 15 is solved at a terminal, as its page says") {
  const course::Lesson lesson = course::find_lesson("15");
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "lesson15.cu";
  const auto mend = [&](std::string_view mistake, std::string_view fix) {
    const Result verdict = check("15", file);
    REQUIRE(text_of(file).find(mistake) != std::string::npos);
    // It names no line but the loop's, and the store's.
    CHECK_NEVER_SAYS(verdict.text, std::string(mistake));
    CHECK(verdict.status == 1);
    support::write_file(file, replaced(text_of(file), mistake, fix));
  };
  support::write_file(file, text_of(lesson.starter()));
  Terminal terminal(
      {{lab_program(), "debug", "15", "--no-gpu", "--file", file, "--seed", "1"}, root()});
  const auto type = [&](const std::string& command) {
    const std::size_t start = terminal.screen().size();
    terminal.press(command + "\n");
    terminal.await([&] { return terminal.screen().find("\n(lab) ", start) != std::string::npos; });
    return terminal.screen().substr(start);
  };
  terminal.await("(lab)");
  CHECK_SAYS(terminal.screen(), "with n = 100, which fails: a kernel that never ends");
  CHECK_SAYS(terminal.screen(), "n=100");

  CHECK_SAYS(type("continue"), "13 while (low < high) {");
  CHECK_SAYS(type("backtrace"), "at lesson15.cu:39");
  type("display low");
  type("display high");
  type("next");
  type("");
  CHECK_SAYS(type(""), "16 low = middle; 1: low = 0 2: high = 1");
  CHECK_SAYS(type("print middle"), "= 0");
  CHECK_SAYS(type("next"), "13 while (low < high) { 1: low = 0 2: high = 1");
  mend("low = middle;", "low = middle + 1;");

  CHECK_SAYS(type("run"), "expected bins[0] = 6 found bins[0] = 8");
  CHECK_SAYS(type("who-wrote bins[0]"), "41 bins[i] =");
  CHECK_SAYS(type("info locals"), "fences = {10, 50, 90, 130} i = 0 value = 61 group = 2");
  CHECK_SAYS(type("who-wrote fences[1]"), "thread (4,0,0)");
  CHECK_SAYS(type("lanes column"), "0 1* 2* 3* 0 1*");
  mend("column == 0", "column == group_size - 1");

  CHECK_SAYS(type("run"), "expected bins[70] = 15 found bins[70] = 16");
  type("who-wrote bins[70]");
  CHECK_SAYS(type("reverse-next"), "This is its start. 41 bins[i] =");
  CHECK_SAYS(type("reverse-next"), "40 const int within");
  CHECK_SAYS(type("step"), "count_at_most");
  CHECK_SAYS(type("info args"), "limit = 20000000");
  type("up");
  CHECK_SAYS(type("print value"), "= 19999999");
  mend("float limit", "int limit");

  CHECK_SAYS(type("run"), "The check finds no wrong answer and no fault");
  terminal.press("quit\n");
  CHECK(terminal.finish().succeeded());
  CHECK(check("15", file).status == 0);
}

TEST_CASE("a lesson starts on the case that failed in its last verdict") {
  const Learner learner;
  const Result verdict = learner.lab({"check", "01", "--no-gpu"});
  const json kept = json::parse(text_of(learner.home() / ".progress/verdicts/01.json"));
  REQUIRE(verdict.status == 1);
  const json& mistake = kept.at("findings").at(0);
  CHECK(fs::exists(fs::path(kept.at("folder")) / kept.at("file")));
  const Result session = learner.lab({"debug", "01", "--no-gpu"});
  CHECK(session.status == 0);
  CHECK_SAYS(session.text, "which fails: " + mistake.at("title").get<std::string>());
}

TEST_CASE("a lesson whose kernels are all a library's says so") {
  CHECK_SAYS(
      converse({"11", "--solution"}, {{"reverse-next", "No thread has run a line of yours"}}),
      "no line of yours to stop at");
}

TEST_CASE("a failure at a size that only a sample can reach is debugged there") {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "answer.cu";
  support::write_file(file, replaced(text_of(course::find_lesson("15").solution()), "values[i];",
                                     "values[int(i * 4) / 4];"));
  const std::string text = converse({"15", "--file", file, "--seed", "1"},
                                    {{"continue", "out of bounds"},
                                     {"print int(i * 4) < 0", "= true ;"},
                                     {"print values[i] == values[i]", "= true ;"}});
  CHECK_SAYS(text, "only some of its blocks are run");
}

}  // namespace lab::tests
