// A bare ./lab, on a real terminal.
#include <csignal>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/study/learner.hpp"
#include "tests/study/terminal.hpp"

namespace lab::tests {
namespace {

constexpr const char* up = "\x1b[A";
constexpr const char* down = "\x1b[B";

// Says who it is, and never returns.
constexpr const char* endless = R"(#include <cstdio>
#include <unistd.h>
void reduce(const int*, size_t, int*, int*) {
  FILE* note = fopen("note", "w");
  fprintf(note, "%d", getpid());
  fclose(note);
  rename("note", "worker");
  for (;;) pause();
})";

// As Vim and many others do.
void save_by_renaming(const fs::path& file, const std::string& text) {
  support::write_file(file.parent_path() / ".draft", text);
  fs::rename(file.parent_path() / ".draft", file);
}

fs::path await_worker(Terminal& terminal, const fs::path& home) {
  terminal.await([&] { return fs::exists(home / "worker"); });
  const fs::path process = "/proc/" + text_of(home / "worker");
  fs::remove(home / "worker");
  REQUIRE(fs::exists(process));
  return process;
}

// With no file there is nothing to compile, which suits tests of the screen alone.
struct LearnerWithoutFiles : Learner {
  LearnerWithoutFiles() {
    for (const char* lesson : {"01", "02", "03"}) fs::remove(file(lesson));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Learner, "the loop leads through fail, hint, edit, pass, next and reset") {
  Terminal terminal(command({lab_program()}));
  terminal.await("FAIL right answers");
  CHECK_SAYS(terminal.screen(), "lesson01 Counting apples");
  CHECK_SAYS(terminal.screen(), "Edit lessons/01-apples/lesson01.cu and save it");
  CHECK_SAYS(terminal.screen(), "0 of 3 passed");
  CHECK_NEVER_SAYS(terminal.screen(), "./lab check");

  terminal.press("n");
  terminal.await("not passed yet");
  terminal.press("h");
  terminal.await("A question about apples.");
  CHECK_NEVER_SAYS(terminal.screen(), "The place");
  terminal.press("h");
  terminal.await("The place of the apples.");
  terminal.press("r");
  terminal.await("All about apples");
  terminal.press("d");
  terminal.await("Show the solution anyway?");
  terminal.press("n");
  terminal.await("Edit lessons");
  CHECK_NEVER_SAYS(terminal.written(), "Debrief");

  save_by_renaming(file("01"), answer());
  terminal.await("Passed.");
  CHECK_SAYS(terminal.screen(), "1 of 3 passed");
  CHECK(status("01") == "passed");
  terminal.press("d");
  terminal.await("Debrief on apples");
  CHECK_NEVER_SAYS(terminal.written(), "bananas");

  terminal.press("n");
  terminal.await("lesson02 Counting bananas");
  support::write_file(file("02"), "my own mess");
  terminal.await("does not compile");
  terminal.press("x");
  terminal.await("Go back to the starter?");
  CHECK(text_of(file("02")) == "my own mess");
  terminal.press("y");
  terminal.await("kept as .progress/backups/lesson02-1.cu");
  CHECK(text_of(file("02")) == starter());
  CHECK(text_of(home() / ".progress/backups/lesson02-1.cu") == "my own mess");

  terminal.press("q");
  CHECK(terminal.finish().succeeded());
  CHECK(terminal.sane());
  CHECK_SAYS(terminal.screen(), "lesson02-1.cu");
  CHECK_SAYS(terminal.screen(), "To go on with lesson 02");
  CHECK_SAYS(lab({"hint", "01"}).text, "hint 3 of 3");
}

TEST_CASE_FIXTURE(Learner, "a signal or a save ends a check, and leaves nothing behind") {
  support::write_file(file("01"), endless);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    CAPTURE(signal);
    Terminal terminal(command({lab_program()}));
    const fs::path worker = await_worker(terminal, home());
    CHECK_FALSE(terminal.sane());
    if (signal == SIGINT) terminal.press("\x03");
    if (signal == SIGTERM) terminal.signal(signal);
    if (signal == SIGHUP) terminal.hang_up();
    const support::Ending ending = terminal.finish();
    if (signal != SIGHUP) {
      CHECK(ending.why == support::Ending::signalled);
      CHECK(ending.code == signal);
      CHECK(terminal.sane());
    }
    CHECK_FALSE(fs::exists(worker));
    CHECK(fs::is_empty(temporary()));
  }

  Terminal terminal(command({lab_program()}));
  const fs::path worker = await_worker(terminal, home());
  // On a file system with a coarse clock, only the text shows this save.
  const fs::path draft = folder("01") / ".draft";
  support::write_file(draft, replaced(endless, "pause", "paws!"));
  fs::last_write_time(draft, fs::last_write_time(file("01")));
  fs::rename(draft, file("01"));
  terminal.await("does not compile");
  CHECK_FALSE(fs::exists(worker));
  CHECK(terminal.written().find("FAIL") == terminal.written().rfind("FAIL"));
}

TEST_CASE_FIXTURE(Learner, "a lesson that cannot be judged is no pass, and can be left") {
  support::write_file(file("03"), answer());
  Terminal terminal(command({lab_program(), "watch", "3"}));
  terminal.await("the lab could not judge this");
  CHECK(status("03") == "started");
  terminal.press("n");
  terminal.await("lesson01");
  terminal.press("q");
  CHECK(terminal.finish().succeeded());
}

TEST_CASE_FIXTURE(LearnerWithoutFiles, "the loop opens where the learner skipped or chose to go") {
  Terminal terminal(command({lab_program()}));
  terminal.await("x brings the starter back");
  terminal.press("s");
  terminal.await("lesson02.cu");
  CHECK(listing().at("current") == "02");
  terminal.press(std::string("l") + down + down + down + up + down);
  terminal.await("> 03");
  terminal.press("\rq");
  CHECK(terminal.finish().succeeded());
  Terminal(command({lab_program()})).await("lesson03.cu");
}

TEST_CASE_FIXTURE(LearnerWithoutFiles, "a long page scrolls, and fits the window as it changes") {
  std::string page;
  for (int word = 1; word <= 400; ++word) page += "word" + std::to_string(word) + " ";
  support::write_file(folder("01") / "README.md", page);
  Terminal terminal(command({lab_program()}));
  terminal.await("q:quit");
  terminal.press("r");
  terminal.await("word1 word2");
  CHECK_SAYS(terminal.screen(), "more lines below");
  CHECK_NEVER_SAYS(terminal.screen(), "word400");
  terminal.press("   ");
  terminal.await("word400");

  for (const unsigned short size : {30, 1, 12}) {
    terminal.resize(size, size);
    terminal.await([&] { return std::ranges::count(terminal.screen(), '\n') == size - 1; });
    const std::string screen = terminal.screen();
    for (const std::string_view row : support::split_lines(screen)) CHECK(row.size() <= size);
  }
}

TEST_CASE_FIXTURE(LearnerWithoutFiles, "Ctrl-Z gives the terminal back until fg") {
  Terminal terminal(
      command({"/bin/sh", "-mc", "\"$0\"; echo in the shell; read -r _; fg", lab_program()}));
  terminal.await("q:quit");
  terminal.press("\x1a");
  terminal.await("in the shell");
  CHECK(terminal.sane());
  terminal.press("\n");
  terminal.await("q:quit");
  terminal.press("q");
  CHECK(terminal.finish().succeeded());
  CHECK(terminal.sane());
}

TEST_CASE_FIXTURE(LearnerWithoutFiles, "NO_COLOR takes the colours out of the loop") {
  for (const std::string setting : {"", "1"}) {
    environment["NO_COLOR"] = setting;
    Terminal terminal(command({lab_program()}));
    terminal.await("q:quit");
    CHECK((terminal.written().find("\x1b[0m") == std::string::npos) == !setting.empty());
  }
}

TEST_CASE_FIXTURE(Learner, "with no terminal, the current lesson is checked once in plain text") {
  support::write_file(file("01"), "my own mess");
  const Result result = lab({});
  CHECK(result.status == 1);
  CHECK_SAYS(result.text, "lesson01 Counting apples");
  CHECK_SAYS(result.text, "0 of 3 passed");
  CHECK_NEVER_SAYS(result.text, "\x1b");
}

}  // namespace lab::tests
