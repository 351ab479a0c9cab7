// What goes back: Moodle's worksheet and feedback files, groups, names, and the leaderboard.
#include <fmt/format.h>

#include <regex>

#include "classroom/archive.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

// Group 2's number is a participant's in the other group.
const std::string teams =
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)\n"
    "Participant 1,Ann,Submitted,Team: Red,<1>,10.00,-\nParticipant 2,Bob,Submitted,Team "
    "Blue,<2>,10.00,-\n"
    "Participant 3,Cyd,Submitted,Team: Red,<3>,10.00,-\nParticipant 4,Dee,No submission,Team "
    "Grey,,10.00,-\n"
    "Participant 5,Eve,Submitted,Team Blue,<5>,10.00,-\n";

std::string filled(std::string form, const Files& cells) {
  for (const auto& [id, mark] : cells) form = replaced(form, fmt::format("<{}>", id), mark);
  return std::regex_replace(form, std::regex("<\\d>"), "");
}

}  // namespace

TEST_CASE("a group's mark goes to its members, and to nobody who has its number") {
  const std::string in_polish =
      "Identyfikator,Nazwa,Stan,Grupa,Ocena,Maksymalna,Zmiana (ocena)" +
      replaced(teams.substr(teams.find('\n')), "Participant", "Uczestnik");
  for (const std::string& form : {teams, in_polish}) {
    const School school;
    school.hand_in({{"Team Red_2_assignsubmission_file/lesson05.cu", "right"},
                    {"Team Blue_1_assignsubmission_file/lesson05.cu", "wrong"},
                    {"Team Lost_4_assignsubmission_file/lesson05.cu", "right"}});
    school.pretend_to_grade();
    school.mark({"1", "05", "3", "--why", "For the blue team"});
    const Result result = school.pretend_to_grade(school.with_gradebook(filled(form, {})));
    CHECK(text_of(school / "out/gradebook.csv") ==
          filled(form, {{"1", "10"}, {"2", "3"}, {"3", "10"}, {"5", "3"}}));
    CHECK_SAYS(result.text, "Team Lost (group 4) has no row in it");
    CHECK_SAYS(result.text, "sent nothing: Dee (4)");
    CHECK_NEVER_SAYS(result.text, "Marks that changed");
    CHECK_FALSE(fs::exists(school / "out/feedback/4.html"));
    CHECK_SAYS(school.feedback("2"), "This is the work of Team Blue");

    school.mark({"3", "05", "5", "--why", "Cyd did half"});
    school.mark({"team blue", "05", "4", "--why", "On appeal"});
    CHECK_SAYS(school.mark({"5", "05", "--withdraw"}).text, "That mark is the whole group's");
    CHECK(text_of(school / "out/gradebook.csv") ==
          filled(form, {{"1", "10"}, {"2", "4"}, {"3", "5"}, {"5", "4"}}));
    if (!classroom::has_archive_library()) continue;
    const Files returned = contents_of(school / "out/feedback.zip");
    CHECK(returned.size() == 3);
    CHECK_NEVER_SAYS(returned.at("Team Red_2_assignsubmission_file/feedback.html"), "Cyd");
  }
}

TEST_CASE("a worksheet without its groups gives no group's row to a participant") {
  const School school;
  school.hand_in({{"Team Red_2_assignsubmission_file/lesson05.cu", "right"},
                  {"Team Blue_1_assignsubmission_file/lesson05.cu", "wrong"}});
  const std::string lacking =
      std::regex_replace(filled(teams, {}), std::regex("(Group|Team[^,]*),"), "");
  CHECK_SAYS(school.pretend_to_grade(school.with_gradebook(lacking)).text,
             "If the folders are groups', do not upload it");
  const std::string by_group = text_of(school / "out/grades.csv");
  school.pretend_to_grade(school.with_gradebook(filled(teams, {})));
  CHECK(school.grades().size() == 4);
  CHECK_SAYS(school.pretend_to_grade(school.with_gradebook(lacking)).text,
             "It needs its Group column");

  // As if that run had been stopped before it wrote grades.csv, which was then edited.
  support::write_file(school / "out/.written/grades.csv", by_group);
  support::write_file(school / "out/grades.csv", replaced(by_group, "Red,10,10", "Red,3,3"));
  school.pretend_to_grade();
  CHECK(text_of(school / "out/gradebook.csv") ==
        filled(teams, {{"1", "3"}, {"2", "0"}, {"3", "3"}, {"5", "0"}}));
}

TEST_CASE("a worksheet is filled in whatever the order of its columns") {
  const std::string form =
      "Group,Maximum Grade,Grade,Last modified (grade),Full name,Identifier\n"
      "Team 2,10.00,<1>,-,Ann,Participant 1\nTeam 1,10.00,<2>,-,Bob,Participant 2\n";
  const School school;
  school.hand_in({{"Ann_1_assignsubmission_file_lesson05.cu", "right"},
                  {"Bob_2_assignsubmission_file_lesson05.cu", "wrong"}});
  CHECK_NEVER_SAYS(school.pretend_to_grade(school.with_gradebook(filled(form, {}))).text, "out of");
  CHECK(text_of(school / "out/gradebook.csv") == filled(form, {{"1", "10"}, {"2", "0"}}));
  if (classroom::has_archive_library())
    CHECK(contents_of(school / "out/feedback.zip")
              .contains("Ann_1_assignsubmission_file_feedback.html"));
}

TEST_CASE("Moodle gets comments beside a person's own, and a row that it would skip is named") {
  const std::string header =
      "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified "
      "(grade),Feedback comments\n";
  const School school;
  school.hand_in({{"Ann_1_assignsubmission_file/lesson05.cu", "right"},
                  {"Bob_2_assignsubmission_file/lesson05.cu", "right"}});
  const Result first = school.pretend_to_grade(
      school.with_gradebook(header + "Participant 1,Ann,Submitted,,10.00,Yes,-,See "
                                     "me.\nParticipant 2,Bob,Submitted,,10.00,No,-,\n"));
  CHECK_SAYS(first.text,
             "Bob (2) has a grade that is locked or overridden, so Moodle will skip the row");
  CHECK_NEVER_SAYS(first.text, "an earlier gradebook.csv");
  const std::string uploaded = text_of(school / "out/gradebook.csv");
  CHECK_SAYS(uploaded, "See me. Marks: lesson05 10 of 10; total 10 of 10.");

  CHECK_SAYS(school.mark({"1", "05", "9", "--why", "A \"<b>\", twice"}).text,
             "Moodle will skip the rows whose marks have changed since: Ann (1).");
  CHECK_NEVER_SAYS(school.pretend_to_grade(school.with_gradebook(uploaded)).text,
                   "an earlier gradebook.csv");
  CHECK_SAYS(text_of(school / "out/gradebook.csv"),
             "9,10.00,Yes,-,\"See me. Marks: lesson05 9 of 10; total 9 of 10. lesson05: Marked by "
             "hand, in place of 10: A &#34;&#60;b&#62;&#34;, twice.\" Participant 2");
}

TEST_CASE("the pages have the gradebook's names, and the leaderboard has none") {
  const School school;
  school.hand_in({{"roeann_7001_1_lesson05.cu", "right"}, {"poebob_7002_2_lesson05.cu", "wrong"}});
  school.pretend_to_grade(
      school.with_gradebook("Student,ID,Homework 2 (1)\n\"Roe, <Ann>\",7001,\n\"Poe, "
                            "Bob\",7002,\n\"Oh, Dee\",7003,\n\"Student, Test\",9,\n"));
  const std::string page = text_of(school / "out/class.html");
  CHECK_SAYS(page, "Enrolled, and sent nothing</h2> <ul> <li>Oh, Dee (7003)</li> </ul>");
  CHECK_SAYS(page, "<td>Poe, Bob</td>");
  const std::string anns = school.feedback("7001");
  CHECK_SAYS(anns, "Homework 2: Roe, &#60;Ann&#62;");

  const std::string board = text_of(school / "out/leaderboard.html");
  std::smatch alias;
  REQUIRE(std::regex_search(anns, alias, std::regex("you are (\\w+ \\w+ \\d+)")));
  CHECK_SAYS(board, "1</td><td>" + alias.str(1) + "</td>");
  for (const char* secret : {"7001", "Ann", "roeann", "2</td><td>"})
    CHECK_NEVER_SAYS(board, secret);
  school.hand_in({{"poebob_7002_2_lesson05.cu", "right"}});
  school.pretend_to_grade();
  CHECK(school.feedback("7001") == anns);
}

}  // namespace lab::tests
