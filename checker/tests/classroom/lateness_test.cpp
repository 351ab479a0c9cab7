// Due dates, penalties and extensions, and the settings that get a question.
#include "classroom/assignment.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

constexpr const char* lesson_05 = "[lessons]\n05 = 10\n";

classroom::Assignment assignment_with(const std::string& above, const std::string& below = "") {
  return classroom::load_assignment(School(above + lesson_05 + below) / "hw.toml");
}

std::string worksheet_for(const School& school, const Words& statuses) {
  std::string sheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n";
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    const std::string id = std::to_string(i + 1);
    school.hand_in({{"Al_" + id + "_assignsubmission_file/lesson05.cu", "right"}});
    sheet += "Participant " + id + ",Al,Submitted for grading - " + statuses[i] + ",,10.00,-\n";
  }
  return sheet;
}

Words totals(const School& school) {
  Words all;
  for (const auto& [id, row] : school.grades()) all.push_back(row.at("total"));
  return all;
}

}  // namespace

TEST_CASE("a due date is one moment, however it is written and wherever it is read") {
  const Variable elsewhere("TZ", "JST-9");
  Words forms{"due = 2027-02-05T23:59:00+01:00\n", "due = \"2027-02-05 17:59 -05:00\"\n",
              "due = 2027-02-05 22:59:00Z\n", "due = \"2027/2/5 22:59\"\ntime_zone = \"UTC\"\n"};
  if (classroom::is_time_zone("Europe/Berlin")) {
    forms.emplace_back("due = 2027-02-05T23:59:00\ntime_zone = \"Europe/Berlin\"\n");
    // The clocks go forward between these two.
    const classroom::Deadline spring =
        assignment_with("due = 2027-03-27\ntime_zone = \"Europe/Berlin\"\n",
                        "[extensions]\nann = 2027-03-28\n")
            .deadline;
    CHECK(spring.due_text == "Saturday 27 March 2027, 23:59 CET");
    CHECK(spring.extensions.at("ann") == 23 * 3600);
  } else {
    skip("named time zones, which need tzdata");
  }
  for (const std::string& form : forms) CHECK(assignment_with(form).deadline.due == 1'801'868'340);
}

TEST_CASE(
    "a setting that is in doubt is refused, and one that is probably a slip gets a question") {
  const std::vector<Words> refusals{
      {"due = \"2027-02-05 23:59\"\n", "", "hw.toml:2: `due` needs its time zone"},
      {"due = \"05/02/2027\"\n", "", "with the year first"},
      {"due = \"2027-02-30 12:00Z\"\n", "", "a time that exists"},
      {"time_zone = \"Mars/Olympus\"\n", "", "knows no time zone"},
      {"grace = 15\n", "", "needs its unit"},
      {"", "[extensions]\nann = 2027-02-08\n", "needs `due` as well"},
      {"due = \"2027-02-05 23:59Z\"\n", "[extensions]\nann = 2026-02-08\n",
       "ends before the due date"},
      {"", "[by_hand]\nTotal = 1\n", "cannot be named \"Total\""},
      {"", "[by_hand]\nreport = 1\ngrace = \"1 hour\"\n", "Move `grace` above"},
      {"", "[groups.06]\nempty = 1\n", "must name one of [lessons]"},
      {"", "[hidden.05]\nodd = [1.5]\n", "whole numbers"},
      {"", "[hidden.05]\nodd = \"gone.cpp\"\n", "is not there"},
      {"", "[hidden.05]\nodd = \"" + (root() / "lessons/common/reduction.cpp").string() + "\"\n",
       "would go into the students' copy"}};
  for (const Words& refusal : refusals) {
    const School school(refusal[0] + lesson_05 + refusal[1]);
    CHECK_SAYS(school.grade().text, refusal[2]);
  }
  const std::vector<Words> slips{
      {"late_penalty = 0.2\n", "",
       "hw.toml:2: `late_penalty` is a percentage, so this takes off 0.2%. Did you mean 20?"},
      {"late_penalty_per_day = 0.1\n", "", "Did you mean 10?"},
      {"", "[split]\ntime = 20\n", "all the points go to time. Is that meant?"},
      {"late_penalty = 5\nlate_penalty_per_day = 10\n", "", "the first day costs 15%"},
      {"due = \"2027-02-05 23:59Z\"\n", "", "Late work loses nothing"},
      {"due = \"2027-02-05 00:00Z\"\nlate_penalty = 0\n", "", "Did you mean 23:59?"},
      {"", "06 = 0\n", "06 is worth no points"}};
  for (const Words& slip : slips) {
    const School school(slip[0] + lesson_05 + slip[1]);
    school.hand_in({{"ann/lesson05.cu", "right"}});
    const Result result = school.pretend_to_grade();
    CHECK(result.status == 0);
    CHECK_SAYS(result.text, slip[2]);
  }
  CHECK(
      assignment_with("late_penalty = 20\n", "[split]\ncorrectness = 1\ntechnique = 0\ntime = 0\n")
          .questions.empty());
}

TEST_CASE("Moodle's worksheet says how late, and each day or part of one costs") {
  const School school(std::string("late_penalty_per_day = 10\ngrace = \"15 minutes\"\n") +
                      lesson_05 + "[extensions]\n6 = 2\n7 = \"60 hours\"\n8 = 5\n66 = 1\n");
  const Result result = school.pretend_to_grade(school.with_gradebook(worksheet_for(
      school, {"3 hours early", "14 mins 59 secs late", "15 mins 1 sec late - Graded",
               "2 days 3 hours late", "1 year late", "2 days 3 hours late", "2 days 3 hours late",
               "1 hour late - Extension granted until: Monday 8 February", "2 Tage zu spät"})));
  CHECK(totals(school) == Words{"10", "10", "9", "7", "0", "9", "10", "9", "10"});
  CHECK(school.grades()["6"]["notes"] == "Late by 3 hours after the extension: 10% off.");
  CHECK_SAYS(result.text, "[extensions] names \"66\"");
  CHECK_SAYS(result.text, "which the lab cannot read. If that is late, add --late 9=DAYS");
  school.pretend_to_grade({"--late", "9=2", "--on-time", "5", "--late", "4=0.5"});
  CHECK(totals(school) == Words{"10", "10", "9", "9", "10", "9", "10", "9", "8"});
}

TEST_CASE("where a download says only that work was late, the days are asked for") {
  const School school(std::string("due = \"2027-02-05 23:59-05:00\"\nlate_penalty_per_day = 10\n") +
                      lesson_05);
  school.hand_in({{"a_LATE_1_9_lesson05.cu", "a"},
                  {"b_LATE_2_9_lesson05.cu", "b"},
                  {"c_LATE_3_9_lesson05.cu", "c"},
                  {"d_4_9_lesson05.cu", "d"}});
  CHECK_SAYS(school.pretend_to_grade().text, "or add: --late 1=DAYS --late 2=DAYS --late 3=DAYS");
  CHECK(totals(school) == Words{"not graded", "not graded", "not graded", "10"});
  CHECK_SAYS(school.pretend_to_grade({"--late", "1=soon"}).text, "\"soon\" does not say how late");
  school.pretend_to_grade({"--late", "1=2027-02-07T04:00Z"});
  support::write_file(school / "days.csv", "id,days late\n2,3\n3,0\n");
  school.mark({"--from", school / "days.csv"});
  school.pretend_to_grade();
  CHECK(totals(school) == Words{"9", "7", "10", "10"});

  // What was said of other files is asked again.
  school.hand_in({{"b_LATE_2_9_lesson05.cu", "later"}, {"c_LATE_3_9_lesson05.cu", "later"}});
  const Result again = school.pretend_to_grade();
  CHECK_SAYS(again.text, "or add: --late 2=DAYS");
  CHECK_SAYS(again.text, "c (3) has sent other files since your --on-time");
}

TEST_CASE("work that came after the worksheet is not taken to be on time without a word") {
  const School school(std::string("late_penalty_per_day = 10\n") + lesson_05);
  const std::string sheet =
      worksheet_for(school, {"1 hour early"}) +
      "Participant 2,Al,No submission - Assignment is overdue by: 4 days,,10.00,-\n";
  CHECK_NEVER_SAYS(school.pretend_to_grade(school.with_gradebook(sheet)).text, "Is a penalty due?");
  school.hand_in({{"Al_1_assignsubmission_file/lesson05.cu", "again"},
                  {"Al_2_assignsubmission_file/lesson05.cu", "new"}});
  CHECK_SAYS(school.pretend_to_grade().text, "Al (1) has sent files since the worksheet was given");
  CHECK(totals(school) == Words{"10", "not graded"});
}

TEST_CASE("a worksheet's lateness takes nothing from a mark that an older lab gave") {
  const School school(std::string("late_penalty = 20\n") + lesson_05);
  const Words gradebook = school.with_gradebook(worksheet_for(school, {"2 days late"}));
  school.pretend_to_grade(gradebook);
  CHECK(totals(school) == Words{"8"});
  json stored = json::parse(text_of(school / "out/class.json"));
  stored["students"]["1"].erase("predates_worksheets");
  support::write_file(school / "out/class.json", stored.dump());
  CHECK_SAYS(school.pretend_to_grade(gradebook).text, "the mark from an older lab has no penalty");
  CHECK(totals(school) == Words{"10"});
  school.pretend_to_grade({"--late", "1"});
  CHECK(totals(school) == Words{"8"});
}

}  // namespace lab::tests
