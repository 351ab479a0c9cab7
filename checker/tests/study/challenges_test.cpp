// Lessons whose number ends in a letter, and a user's lesson that has a stock one's number.
#include "classroom/assignment.hpp"
#include "classroom/names.hpp"
#include "course/catalog/lesson_id.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"
#include "tests/study/learner.hpp"

namespace lab::tests {
namespace {

constexpr const char* empty_reduce = "void reduce(const int*, size_t, int*, int*) {}\n";

struct Challenger : Learner {
  Challenger() {
    for (const char* name : {"01b-dates", "01c-figs", "02b-grapes"}) add(name);
  }

  fs::path add(const std::string& name) const {
    const std::string source = "/lesson" + course::id_of(name) + ".cu";
    write_files(home(), {{"lessons/" + name + "/lesson.toml",
                          replaced(text_of(folder("01") / "lesson.toml"), "apples", name)},
                         {"lessons/" + name + "/README.md", "# All about " + name + "\n"},
                         {"lessons/" + name + source, empty_reduce},
                         {"lessons/" + name + "/.starter" + source, empty_reduce},
                         {"solutions/" + name + source, answer()}});
    return home() / "lessons" / name;
  }

  void pass(const Words& numbers, const std::string& last_opened) const {
    json passed = json::object();
    for (const std::string& number : numbers) {
      support::write_file(course::find_lesson(number, course::lesson_folders(home())).file(),
                          answer());
      passed[number] = {{"passed", support::digest(answer())}, {"hints", 0}};
    }
    write_files(home(),
                {{".progress/progress.json",
                  json{{"format", 1}, {"last_opened", last_opened}, {"lessons", passed}}.dump()}});
  }

  Words listed() const {
    const json document = listing();
    Words numbers;
    for (const json& lesson : document.at("lessons")) numbers.push_back(lesson.at("lesson"));
    return numbers;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Challenger, "a challenge is listed after its repair, and found however typed") {
  CHECK(listed() == Words{"01", "01b", "01c", "02", "02b", "03"});
  const std::string list = lab({"list"}).text;
  CHECK(list.starts_with("> 01   to do    Counting apples\n  01b  to do    Counting 01b-dates\n"));
  CHECK_SAYS(list, "is a challenge");
  for (const char* name : {"1b", "01B", "lesson01b", "Lesson1B", "01b-dates"})
    CHECK_SAYS(lab({"read", name}).text, "All about 01b-dates");
  CHECK_SAYS(lab({"read", "1"}).text, "All about apples");
  CHECK(course::load_lesson(home() / "lessons/01b-dates").is_challenge());
  CHECK_FALSE(course::load_lesson(folder("01")).is_challenge());

  for (const char* slip : {"lesson01c.cu", "1-c", "001C", "lessons/01c-figs/", "figs"})
    CHECK_SAYS(lab({"read", slip}).text, "Did you mean 01c");
  CHECK_SAYS(lab({"read", "2x"}).text, "Did you mean 02 (");
  CHECK_SAYS(lab({"1b"}).text, "./lab watch 01b or ./lab check 01b");
}

TEST_CASE_FIXTURE(Challenger, "nobody is sent back to a challenge until the rest is passed") {
  pass({"01"}, "01");
  CHECK(listing().at("current") == "01b");
  for (const char* last_opened : {"", "01", "02"}) {
    pass({"01", "02"}, last_opened);
    CHECK(listing().at("current") == "02b");
  }
  pass({"01", "02", "02b", "03"}, "03");
  CHECK(listing().at("current") == "01b");
  pass({"01", "01b", "02"}, "01b");
  CHECK(listing().at("current") == "01c");
}

TEST_CASE_FIXTURE(Challenger, "a challenge's hints are offered for any failure") {
  support::write_file(home() / "lessons/01b-dates/lesson01b.cu", "nonsense");
  CHECK_SAYS(lab({"check", "1b"}).text, "./lab check 01b Stuck? ./lab hint 01b");
  CHECK_NEVER_SAYS(lab({"hint", "1b"}).text, "starter");
  CHECK_SAYS(lab({"reset", "1b", "--blank"}).text, "backups/lesson01b-1.cu");
  CHECK(text_of(home() / "lessons/01b-dates/lesson01b.cu") == empty_reduce);
}

TEST_CASE("a student's file for a challenge is never taken for its repair, nor the reverse") {
  const auto reading = [](const char* file) {
    const auto named = classroom::lesson_named_by(file, {"06b"});
    return named ? named->number + (named->exact ? "" : " loosely") : "none";
  };
  for (const char* file : {"lesson06b.cu", "Lesson 6B (1).cu", "lesson06b-2.cu", "lesson6b.cu.txt"})
    CHECK(reading(file) == "06b");
  for (const char* file : {"lesson06b_final.cu", "ann_lesson06b.cu", "lesson06b2.cu"})
    CHECK(reading(file) == "06b loosely");
  for (const char* file : {"lesson06.cu", "Lesson 6 (1).cu", "lesson06 copy.cu"})
    CHECK(reading(file) == "06");
  for (const char* file : {"lesson06_bob.cu", "lesson06bob.cu", "lesson06final.cu", "lesson06a.cu"})
    CHECK(reading(file) == "06 loosely");
  CHECK(classroom::may_be_an_answer("lesson06b.cpp"));
  CHECK(classroom::is_labs_own({"solutions", "06b-maximum", "lesson06b.cu"}));
  CHECK_FALSE(classroom::is_labs_own({"lessons", "06b-maximum", "lesson06b.cu"}));
}

TEST_CASE("a new challenge goes into a handout, a submission and the marks") {
  const School school("folders = [\"mine\"]\n[lessons]\n00 = 1\n0Z = 3\n");
  REQUIRE(run_lab({"new", "0z-triple", "--in", school / "mine"}).status == 0);
  CHECK_SAYS(run_lab({"new", "00z-other", "--in", school / "mine"}).text, "That number belongs to");
  CHECK(text_of(school / "mine/lessons/00z-triple/lesson00z.cu").find("__global__") ==
        std::string::npos);
  const Result verified = run_lab({"verify", "0z", "--in", school / "mine", "--no-gpu"});
  CHECK_MESSAGE(verified.status == 0, verified.text);
  const Result assigned = run_lab({"assign", school / "hw.toml", "--out", school / "copy"});
  REQUIRE_MESSAGE(assigned.status == 0, assigned.text);
  const std::string answer = text_of(school / "mine/solutions/00z-triple/lesson00z.cu");
  support::write_file(school / "copy/lessons/00z-triple/lesson00z.cu", answer);
  if (!can_grade()) return;
  {
    const Variable course("KERNEL_LAB_COURSE", school / "copy");
    const Result packed = run_lab({"submit", "--out", school / "ann.zip"});
    REQUIRE_MESSAGE(packed.status == 0, packed.text);
  }
  school.hand_in({{"ann.zip", text_of(school / "ann.zip")}, {"bob/Lesson 0Z (1).cu", answer}});
  const Result graded = school.grade();
  REQUIRE_MESSAGE(graded.status == 0, graded.text);
  Grades grades = school.grades();
  CHECK(grades["ann"]["lesson00z"] == "3");
  CHECK(grades["bob"]["lesson00z"] == "3");
  CHECK_SAYS(grades["bob"]["notes"], "lesson00: Not submitted.");
}

TEST_CASE_FIXTURE(Challenger, "a user's lesson takes the place of a stock one with its number") {
  add("17-transpose");
  CHECK_SAYS(lab({"read", "17"}).text, "All about 17-transpose");
  const Result made = lab({"new", "17-zebras"});
  REQUIRE_MESSAGE(made.status == 0, made.text);
  CHECK_SAYS(made.text, "takes the place of the lab's own 17-transpose");
  CHECK_SAYS(lab({"read", "17"}).text, "17 Zebras");
  CHECK(std::ranges::count(listed(), "17") == 1);
  CHECK_SAYS(lab({"new", "17-again"}).text, "belongs to lessons/17-zebras");

  const School school("folders = [\"mine\"]\n[lessons]\n17 = 1\n");
  REQUIRE(run_lab({"new", "17-zebras", "--in", school / "mine"}).status == 0);
  CHECK(classroom::load_assignment(school / "hw.toml").parts.at(0).lesson.title == "Zebras");
}

TEST_CASE("lessons/stock.txt names the lab's own lessons") {
  std::set<std::string> folders;
  for (const fs::path& folder : course::lesson_folders(root())) folders.insert(folder.filename());
  CHECK(json(folders) == json(course::stock_folders()));
}

}  // namespace lab::tests
