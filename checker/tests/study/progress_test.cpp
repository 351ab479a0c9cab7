// What the lab remembers, and `list`, `hint` and `reset`.
#include "tests/study/learner.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::tests {
namespace {

// Lesson 01 passes without the wait for every length of input.
struct QuickLearner : Learner {
  QuickLearner() {
    const fs::path settings = folder("01") / "lesson.toml";
    support::write_file(
        settings, replaced(text_of(settings), "answers/reduction", "technique/half-the-threads"));
  }
};

}  // namespace

TEST_CASE_FIXTURE(QuickLearner, "a pass of the learner's own file is kept until the file changes") {
  CHECK(status("01") == "todo");
  support::write_file(file("01"), answer());
  CHECK(lab({"check", "01", "--solution"}).status == 0);
  CHECK(lab({"check", "01", "--file", file("01")}).status == 0);
  CHECK(status("01") == "started");

  CHECK(lab({"check", "01"}).status == 0);
  CHECK(status("01") == "passed");
  CHECK(listing().at("passed") == 1);
  CHECK(listing().at("current") == "02");
  CHECK_SAYS(lab({"list"}).text, "01 passed Counting apples > 02 to do Counting bananas");
  CHECK(lab({"solution", "01"}).status == 0);

  support::write_file(file("01"), "\xEF\xBB\xBF" + replaced(answer(), "\n", "\r\n"));
  CHECK(status("01") == "passed");
  support::write_file(file("01"), answer() + "// More.\n");
  CHECK(status("01") == "changed");
  CHECK(listing().at("current") == "01");
  support::write_file(file("01"), answer());
  CHECK(status("01") == "passed");

  lab({"reset", "01"});
  support::write_file(file("01"), answer());
  CHECK(status("01") == "started");
}

TEST_CASE_FIXTURE(QuickLearner, "a pass lapses when a header of the learner's changes") {
  const std::string text = " # include \"outer.h\"\n" + answer();
  const std::string inner = "#pragma once\n#include \"../outer.h\"\n";
  fs::create_directory(folder("01") / "more");
  support::write_file(file("01"), text);
  support::write_file(folder("01") / "outer.h", "#pragma once\n#include \"more/inner.h\"\n");
  support::write_file(folder("01") / "more/inner.h", inner);
  CHECK(lab({"check", "01"}).status == 0);
  support::write_file(folder("01") / "unused.h", "");
  CHECK(status("01") == "passed");
  support::write_file(folder("01") / "more/inner.h", inner + "// More.\n");
  CHECK(status("01") == "changed");
  support::write_file(folder("01") / "more/inner.h", inner);
  CHECK(status("01") == "passed");

  json stored = json::parse(text_of(progress_file()));
  stored["lessons"]["01"]["passed"] = support::digest(text);
  support::write_file(progress_file(), stored.dump());
  CHECK(status("01") == "passed");
}

TEST_CASE_FIXTURE(QuickLearner, "a text that is saved during a check gets no credit for it") {
  // The answer is right, and spoils its own file as it loads.
  support::write_file(file("01"), answer() + R"(#include <cstdio>
    const int saved = fputs("spoilt", fopen("lessons/01-apples/lesson01.cu", "w")) + fflush(0);)");
  CHECK(lab({"check", "01"}).status == 0);
  REQUIRE(text_of(file("01")) == "spoilt");
  CHECK(status("01") == "started");
}

TEST_CASE_FIXTURE(Learner, "hints come one at a time, and any can be seen again") {
  const std::string first = lab({"hint", "1"}).text;
  CHECK_SAYS(first, "A question about apples.");
  CHECK_SAYS(first, "./lab hint 01 2");
  CHECK_SAYS(lab({"hint"}).text, "The place of the apples.");
  CHECK(lab({"hint", "1", "1"}).text == first);
  for (int time = 0; time < 2; ++time)
    CHECK_SAYS(lab({"hint", "1"}).text, "Nearly all the apples.");
  CHECK_SAYS(lab({"hint", "2", "2"}).text, "The place of the bananas.");
  CHECK_SAYS(lab({"hint", "2"}).text, "./lab solution 02");
  CHECK(lab({"hint", "3", "0"}).status == 2);
  CHECK(listing().at("lessons").at(2).at("hints_seen") == 0);
}

TEST_CASE_FIXTURE(Learner, "labs that write at once lose nothing of each other's") {
  shell("for n in 1 2 3 1 2 3 1 2 3; do \"$0\" hint $n & done; wait");
  const json lessons = listing().at("lessons");
  for (const json& lesson : lessons) CHECK(lesson.at("hints_seen") == 3);
}

TEST_CASE_FIXTURE(Learner, "damaged progress is reported and kept") {
  fs::create_directory(progress_file().parent_path());
  int copies = 0;
  for (const char* damage : {R"({"format": 1, "less)", "", "[]", R"({"format": 1, "lessons": 3})",
                             R"({"format": 1, "lessons": {"01": {"passed": "", "hints": -1}}})"}) {
    CAPTURE(damage);
    support::write_file(progress_file(), damage);
    CHECK_SAYS(lab({"list"}).text, "is damaged");
    const std::string copy = ".progress/damaged-" + std::to_string(++copies) + ".json";
    CHECK_SAYS(lab({"hint", "1"}).text, "kept as " + copy);
    CHECK(text_of(home() / copy) == damage);
    CHECK_SAYS(lab({"hint", "1"}).text, "hint 2 of 3");
  }
}

TEST_CASE_FIXTURE(Learner, "progress in a newer format is left alone") {
  const std::string newer = R"({"format": 2, "medals": 7})";
  fs::create_directory(progress_file().parent_path());
  support::write_file(progress_file(), newer);
  for (const Words& words : {Words{"list"}, {"hint", "1"}, {"reset", "1"}}) {
    const Result result = lab(words);
    CHECK(result.status == 0);
    CHECK_SAYS(result.text, "saved by a newer Kernel Lab");
  }
  CHECK(text_of(progress_file()) == newer);
}

TEST_CASE_FIXTURE(Learner, "progress in a lesson that this course lacks is carried along") {
  fs::create_directory(progress_file().parent_path());
  support::write_file(progress_file(), R"({"format": 1, "last_opened": "42",
    "lessons": {"42": {"passed": "abc", "hints": 1}}})");
  CHECK_SAYS(lab({"hint"}).text, "Lesson 01, hint 1");
  CHECK(json::parse(text_of(progress_file())).at("lessons").at("42").at("passed") == "abc");
}

TEST_CASE_FIXTURE(Learner, "reset keeps every version, byte for byte") {
  const Words versions{"first\r\ntry\xFF", ""};
  for (std::size_t i = 0; i < versions.size(); ++i) {
    support::write_file(file("01"), versions[i]);
    CHECK_SAYS(lab({"reset", "1"}).text, "backups/lesson01-" + std::to_string(i + 1) + ".cu");
    CHECK(text_of(file("01")) == starter());
  }
  CHECK_SAYS(lab({"reset", "1"}).text, "the starter already");
  CHECK(text_of(home() / ".progress/backups/lesson01-1.cu") == versions[0]);
  CHECK(text_of(home() / ".progress/backups/lesson01-2.cu") == versions[1]);
  CHECK_FALSE(fs::exists(home() / ".progress/backups/lesson01-3.cu"));

  fs::remove(file("01"));
  CHECK(lab({"reset", "1"}).status == 0);
  CHECK(text_of(file("01")) == starter());
  CHECK(lab({"reset"}).status == 2);
}

TEST_CASE_FIXTURE(Learner, "with nowhere to write, hints still come and reset refuses") {
  support::write_file(home() / ".progress", "in the way");
  const Result hint = lab({"hint", "1"});
  CHECK_SAYS(hint.text, "A question about apples.");
  CHECK_SAYS(hint.text, "not being saved. Cannot write .progress");

  support::write_file(file("01"), "my own");
  const Result reset = lab({"reset", "1"});
  CHECK(reset.status == 3);
  CHECK_SAYS(reset.text, "was not reset");
  CHECK(text_of(file("01")) == "my own");
}

}  // namespace lab::tests
