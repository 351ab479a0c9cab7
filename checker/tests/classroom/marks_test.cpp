// A class, from its download to its marks.
#include <csignal>
#include <thread>

#include "classroom/marks.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

std::size_t count_records(const School& school) {
  std::size_t count = 0;
  std::error_code not_yet;
  for (fs::recursive_directory_iterator at(school / "out/records", not_yet), end; at != end;
       at.increment(not_yet))
    count += at->path().extension() == ".json";
  return count;
}

void kill_after_first_record(const School& school) {
  Words command = school.grade_command({"--no-gpu", "--jobs", "1"});
  command.insert(command.begin(), lab_program());
  const Variable leftovers("TMPDIR", school / "");
  support::Process lab({command}, {});
  for (int waits = 0; waits < 6000 && count_records(school) == 0; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  lab.stop(support::Ending::time);
  INFO(lab.take_output());
  REQUIRE(count_records(school) == 1);
}

}  // namespace

TEST_CASE("a class is marked, survives a kill, and can be appealed") {
  if (!can_grade()) return;
  const School school("late_penalty = 25\n[lessons]\n05 = 10\n");
  const std::string right = solution_of("05");
  school.hand_in({{"ann_1_90_lesson05.cu", right},
                  {"zoë_LATE_2_91_Lesson5 (1).CU",
                   support::convert(replaced(right, "\n", "\r\n"), "UTF-8", "UTF-16").value_or("")},
                  {"slow_3_92_work.zip", zip_of({{"lesson05.cu", solution_of("04")}})},
                  {"lazy_4_93_lesson05.cu", "/* Lazy's\n work */ // of May\n" +
                                                text_of(course::find_lesson("05").starter())},
                  {"=cmd()<script>_5_94_lesson05.cu", "#error <script>alert(1)\n"},
                  {"none_6_95_notes.pdf", ""},
                  {"twice_7_96_lesson05.cu", right},
                  {"twice_7_97_lesson05-1.cu", "// other\n" + right},
                  {"whose.cu", right}});
  write_files(school / "", {{"export.csv", "Student;ID;Homework 2 (5)\r\nZoë;2;\r\nTwice;7;\r\n"}});

  kill_after_first_record(school);
  const json first = school.records("1").at(0);
  const Result result = school.grade({"--no-gpu", "--gradebook", school / "export.csv"});
  INFO(result.text);
  REQUIRE(result.status == 0);
  CHECK_SAYS(result.text, "Still to grade: 4.");
  CHECK_SAYS(result.text, "match nobody: whose.cu");
  CHECK(school.records("1") == std::vector<json>{first});

  Grades grades = school.grades();
  CHECK(text_of(school / "out/grades.csv")
            .starts_with(
                "id,name,lesson05,total,notes\n1,ann,10,10,\n2,zoë,7.5,7.5,Late: 25% off.\n"));
  const json time = school.records("3").at(0).at("verdict").at("time");
  CHECK(std::stod(grades["3"]["total"]) ==
        doctest::Approx(6 + 2 / time.at("ratio").get<double>()).epsilon(0.001));
  CHECK(grades["3"]["notes"] == "lesson05: Idle lanes.");
  for (const char* id : {"4", "5", "6"}) CHECK(grades[id]["total"] == "0");
  CHECK_SAYS(grades["4"]["notes"], "The starter, unchanged");
  CHECK(grades["5"]["name"] == "'=cmd()<script>");
  CHECK_SAYS(grades["6"]["notes"], "Not submitted. Sent, and not used: notes.pdf");
  CHECK(grades["7"]["total"] == "not graded");
  CHECK(text_of(school / "out/gradebook.csv") ==
        "Student;ID;Homework 2 (5)\r\nZoë;2;7,5\r\nTwice;7;\r\n");

  CHECK_SAYS(school.feedback("3"), "correctness 6 of 6; technique 0 of 2");
  CHECK_SAYS(school.feedback("5"), "alert(1)");
  const std::string page = text_of(school / "out/class.html");
  for (const char* words : {"6 of 7 students", "idle lanes", "The spread of marks", "whose.cu"})
    CHECK_SAYS(page, words);
  CHECK_NEVER_SAYS(page + school.feedback("5"), "<script");

  const support::Finished sum =
      support::run({{"/usr/bin/env", "sha256sum", school / "submissions/ann_1_90_lesson05.cu"}});
  CHECK(first.at("sha256") == sum.output.substr(0, 64));
  CHECK(first.at("seed") == school.records("3").at(0).at("seed"));
  CHECK_SAYS(first.at("compiler").get<std::string>(), "nvcc release 1");

  // A folder that settles one student's doubt, a regrade, an excuse, and new points.
  fs::rename(school / "submissions", school / "download");
  school.hand_in({{"7/lesson05.cu", right}});
  support::write_file(school / "hw.toml",
                      replaced(text_of(school / "hw.toml"), "05 = 10", "05 = 20"));
  const Result appeal = school.grade({"--no-gpu", "--fix", "--regrade", "1", "--on-time", "2"});
  CHECK_SAYS(appeal.text, "Still to grade: 2.");
  CHECK(school.records("1").size() == 2);
  grades = school.grades();
  CHECK(grades.size() == 7);
  CHECK(grades["7"]["name"] == "twice");
  for (const char* id : {"1", "2", "7"}) CHECK(grades[id]["total"] == "20");
  CHECK_SAYS(school.grade({"--regrade", "99"}).text, "No student has the id \"99\"");
  const std::string gradebook = "Student;ID;Homework 2 (5)\r\nZoë;2;20\r\nTwice;7;20\r\n";
  CHECK(text_of(school / "out/gradebook.csv") == gradebook);

  // The download again: the choice stands, and a student who has added a second file is in doubt.
  fs::remove_all(school / "submissions");
  fs::rename(school / "download", school / "submissions");
  school.hand_in({{"slow_LATE_3_98_lesson05.cu", right}});
  CHECK(school.grade().status == 0);
  CHECK(text_of(school / "out/gradebook.csv") == gradebook);
  CHECK(school.grades()["3"]["total"] == "not graded");

  support::write_file(school / "hw.toml", "title = \"Homework 3\"\n[lessons]\n06 = 1\n");
  CHECK_SAYS(school.grade().text, "holds the marks for \"Homework 2\"");
}

TEST_CASE("times that were measured are never mixed with estimates") {
  const School school;
  school.hand_in({{"ann/lesson05.cu", solution_of("05")}});
  write_files(school / "out", {{"timed-on.txt", "NVIDIA Other Card"}});
  const Result result = school.grade({"--no-gpu", "--no-sandbox"});
  CHECK(result.status == 2);
  CHECK_SAYS(result.text, "measured on the NVIDIA Other Card");

  json verdict = check("05", course::find_lesson("05").solution()).report;
  CHECK(classroom::machine_failure(verdict, "").empty());
  CHECK_SAYS(classroom::machine_failure(verdict, "H100"), "It was not run on the H100");
  verdict["environment"] = {{"gpu", "H100"}, {"why_no_gpu", nullptr}};
  verdict["rows"][3].update({{"status", "unchecked"}, {"summary", "too noisy"}});
  CHECK_SAYS(classroom::machine_failure(verdict, "H100"), "too noisy");

  const auto points = [&] {
    return classroom::mark_for({{"verdict", verdict}, {"feedback", ""}, {"untouched", false}},
                               {6, 2, 2})
        .points;
  };
  verdict["rows"][3]["status"] = "failed";
  verdict["time"].update({{"us", 400}, {"solution_us", 100}});
  CHECK(points() == 8);
  verdict["time"]["estimated"] = false;
  CHECK(points() == 8.5);
}

TEST_CASE("grading overwrites nothing that it did not make") {
  const School school;
  school.hand_in({{"ann/lesson05.cu", ""}});
  write_files(school / "out", {{"grades.csv", "by hand"}});
  CHECK(school.grade().status == 2);
  CHECK(text_of(school / "out/grades.csv") == "by hand");
  write_files(school / "out", {{"class.json", R"({"format": 2})"}});
  CHECK_SAYS(school.grade().text, "a newer Kernel Lab");
}

}  // namespace lab::tests
