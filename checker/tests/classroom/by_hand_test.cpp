// Marks that a person gives: by command, in bulk, in a spreadsheet, or on the site.
#include "classroom/ledger.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

std::string export_with(const std::string& anns, const std::string& bobs) {
  return "Student,ID,SIS User ID,Section,Homework 1 (11),Homework 2 (12),Current Score\n"
         "    Points Possible,,,,5.00,20.00,(read only)\n"
         "\"Roe, Ann\",7,a,A,4.50," +
         anns + ",90\n\"Poe, Bob\",8,b,A,5.00," + bobs +
         ",100\n"
         "\"Oh, Dee\",9,d,A,1.00,,20\n\"Student, Test\",99,,A,,,\n";
}

// Ann has 10 and 10. Bob is late, and has 5 and 0.
struct Graded : School {
  explicit Graded(const std::string& more = "")
      : School("late_penalty = 50\n[lessons]\n05 = 10\n06 = 10\n" + more) {
    hand_in({{"ann_7_1_lesson05.cu", "a"},
             {"ann_7_2_lesson06.cu", "b"},
             {"bob_LATE_8_3_lesson05.cu", "c"},
             {"bob_LATE_8_4_lesson06.cu", "wrong"}});
    const Result result = pretend_to_grade(with_gradebook(export_with("", "")));
    REQUIRE_MESSAGE(result.status == 0, result.text);
  }

  std::string total(const std::string& id) const { return grades().at(id).at("total"); }
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    support::write_file(*this / "out" / file, replaced(text_of(*this / "out" / file), from, to));
  }
  Result mark_from(const std::string& bytes) const {
    support::write_file(*this / "marks.csv", bytes);
    return mark({"--from", *this / "marks.csv"});
  }
};

}  // namespace

TEST_CASE("a mark by hand is final, is shown with its reason, and can be withdrawn") {
  const Graded school;
  const Result given = school.mark({"8", "6", "7,5", "--why", "=Right <idea>"});
  CHECK_SAYS(given.text, "Poe, Bob (8): lesson06 from 0 to 7.5; total from 5 to 12.5");
  CHECK_SAYS(school.feedback("8"), "Marked by hand, in place of 0: =Right &#60;idea&#62;.");
  CHECK_SAYS(text_of(school / "out/gradebook.csv"), "8,b,A,12.5");

  school.hand_in({{"bob_LATE_8_4_lesson06.cu", "mended"}});
  school.pretend_to_grade();
  CHECK_SAYS(school.grades()["8"]["notes"],
             "in place of 5: =Right <idea>. Another file has come since.");
  CHECK(school.mark({"8", "lesson06", "--withdraw"}).status == 0);
  CHECK(school.total("8") == "10");
  CHECK_NEVER_SAYS(school.feedback("8"), "by hand");
  CHECK_SAYS(school.mark({}).text, "Nothing is marked by hand");

  // Dee sent nothing, and then does.
  school.mark({"9", "05", "6", "--why", "By e-mail"});
  CHECK(school.total("9") == "6");
  school.hand_in({{"dee_9_5_lesson06.cu", "d"}});
  school.pretend_to_grade();
  CHECK(school.total("9") == "16");
}

TEST_CASE("a mark that is probably a slip is refused, and changes nothing") {
  const Graded school;
  const std::vector<std::pair<Words, std::string>> refusals{
      {{"77", "05", "1", "--why", "x"}, "No student has the id \"77\""},
      {{"7", "09", "1", "--why", "x"}, "no part \"09\". Its parts are 05, 06, total"},
      {{"7", "05", "80", "--why", "x"}, "out of 10, and 80 is more"},
      {{"7", "05", "nan", "--why", "x"}, "is no mark"},
      {{"7", "05", "-1", "--why", "x"}, "is no mark"},
      {{"7", "05", "8"}, "needs its reason"},
      {{"7", "05", "--why", "x"}, "Give the points"},
      {{"7", "05", "--withdraw"}, "has no mark by hand"}};
  for (const auto& refusal : refusals) {
    const Result result = school.mark(refusal.first);
    CHECK(result.status == 2);
    CHECK_SAYS(result.text, refusal.second);
  }
  CHECK_FALSE(fs::exists(school / "out/by-hand"));
  CHECK_SAYS(run_lab({"mark", school / "typo", "7", "05", "1"}).text, "holds no results");
  CHECK_FALSE(fs::exists(school / "typo"));
  school.mark({"7", "05", "11", "--why", "x", "--extra-credit"});
  CHECK(school.total("7") == "21");
  support::write_file(school / "out/by-hand/000001.json", "{");
  CHECK_SAYS(school.grade().text, "holds marks by hand, and is damaged");
}

TEST_CASE("a part that only a person marks is no zero until then, and bears the late penalty") {
  const std::string clean = "id,name,Report,comment\n7,Ann,4.5,\"Good, but\nshort\"\n8,Bob,4,\n";
  const Words forms{clean, "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"),
                    support::convert(clean, "UTF-8", "UTF-16").value_or(""),
                    "Reports;\n;\nID;report;Comments\n007;4,5;\"Good, but\nshort\"\n;;\n8.0;4;\n",
                    "id,part,points,comment\n7,REPORT,4.5E+00,\"Good, but\nshort\"\n8,report,4\n"};
  for (const std::string& form : forms) {
    const Graded school("[by_hand]\nReport = 5\n");
    CHECK(school.total("7") == "not graded");
    const Result result = school.mark_from(form);
    INFO(form, result.text);
    CHECK(school.total("7") == "24.5");
    CHECK(school.grades()["8"]["Report"] == "2");
    CHECK_SAYS(school.feedback("7"), "<blockquote>Good, but short</blockquote>");
  }
}

TEST_CASE("one bad row refuses a whole file of marks") {
  const Graded school("[by_hand]\nreport = 5\n");
  const Files refusals{{"id,report\n7,4\n70,4\n", "Row 3: No student has the id \"70\""},
                       {"id,report\n7,4\n8,4/5\n", "Row 3: \"4/5\" is no mark"},
                       {"id,report\n7,4\n8,4,5\n", "Row 3: It has more cells than the header"},
                       {"id,report\n7,4\n7,3\n", "An earlier row gives 7 another mark"},
                       {"id,report,lesson05\n7,4,3\n", "needs its reason"},
                       {"id,points\n7,4\n", "Say which part"},
                       {"id,essay\n7,4\n", "No column holds marks"},
                       {"name,report\nAnn,4\n", "never on names"},
                       {"id,report,comment\n7,4,Tr\xE8s bien\n", "not UTF-8"},
                       {"id,report,submitted\n7,4,2/7/2027\n", "with the year first"}};
  for (const auto& refusal : refusals)
    CHECK_SAYS(school.mark_from(refusal.first).text, refusal.second);
  CHECK_FALSE(fs::exists(school / "out/by-hand"));
}

TEST_CASE("what is typed into grades.csv is kept") {
  const Graded school;
  // As a spreadsheet saves it: sorted, with its own separator, and with a column more.
  const std::string notes = school.grades()["8"]["notes"];
  const std::string edited =
      "\xEF\xBB\xBFid;name;lesson05;lesson06;total;notes;seen\r\n8;bob;5,00;2,5;7,5;" + notes +
      " Ask him;yes\r\n7;ann;ten;10;19;;no\r\n";
  support::write_file(school / "out/grades.csv", edited);
  const Result result = school.pretend_to_grade();
  CHECK_SAYS(result.text, "lesson06 is now 2.5 by hand, in place of 0");
  CHECK_SAYS(result.text, "\"ten\" is no mark");
  CHECK(text_of(files_in(school / "out/edited", ".csv").at(0)) == edited);
  CHECK(school.total("7") == "19");
  CHECK_SAYS(text_of(school / "out/changes.csv"), "8,\"Poe, Bob\",lesson06,0,2.5");
  CHECK_NEVER_SAYS(text_of(school / "out/changes.csv"), "ten");
  CHECK(school.grades()["8"]["notes"].ends_with(" Ask him"));
  CHECK_NEVER_SAYS(school.feedback("8"), "Ask him");
  CHECK_NEVER_SAYS(school.pretend_to_grade().text, "by hand");

  // Bob's total only followed his marks. Ann's stands by itself.
  school.mark({"8", "05", "6", "--why", "x"});
  CHECK(school.total("8") == "8.5");
  CHECK_SAYS(school.mark({"7", "05", "6", "--why", "x"}).text, "keeps 19 by hand for total");

  support::write_file(school / "out/grades.csv", "something else");
  CHECK_SAYS(school.pretend_to_grade().text, "Your grades.csv is kept as");
  CHECK(school.total("8") == "8.5");
}

TEST_CASE("a mark that is changed in gradebook.csv, or in Canvas, is not changed back") {
  const Graded school;
  CHECK(text_of(school / "out/gradebook.csv") ==
        "Student,ID,SIS User ID,Section,Homework 2 (12)\n    Points Possible,,,,20.00\n\"Roe, "
        "Ann\",7,a,A,20\n"
        "\"Poe, Bob\",8,b,A,5\n\"Oh, Dee\",9,d,A,\n\"Student, Test\",99,,A,\n");
  school.edit("gradebook.csv", "b,A,5", "b,A,6");
  school.edit("gradebook.csv", "d,A,", "d,A,EX");
  const Words same_export = school.with_gradebook(export_with("", ""));
  CHECK_SAYS(school.pretend_to_grade(same_export).text, "Poe, Bob (8): the total is now 6 by hand");
  CHECK_SAYS(text_of(school / "out/gradebook.csv"), "8,b,A,6 \"Oh, Dee\",9,d,A,EX");

  // Canvas has Bob's first upload, which is no person's change.
  const Words later_export = school.with_gradebook(export_with("18.00", "5.00"));
  const Result result = school.pretend_to_grade(later_export);
  CHECK_SAYS(result.text, "Roe, Ann (7): the total is now 18 by hand, as the export has it");
  CHECK_SAYS(result.text, "(8) had 5.00, and now has 6");
  CHECK(school.total("7") == "18");
  school.mark({"7", "total", "--withdraw"});
  school.pretend_to_grade(later_export);
  CHECK(school.total("7") == "20");
}

TEST_CASE(
    "a total by hand says what it hides, and another column's marks are never taken for one") {
  const Graded school("[by_hand]\nreport = 1\n");
  Words other = school.with_gradebook(export_with("", ""));
  other.insert(other.end(), {"--column", "Homework 1"});
  school.pretend_to_grade(other);
  CHECK_SAYS(school.mark({}).text, "Nothing is marked by hand");

  // The lab has given Bob no total yet, and a person has.
  school.pretend_to_grade(school.with_gradebook(export_with("", "3.00")));
  CHECK(school.total("8") == "3");
  school.mark({"8", "report", "1"});
  school.hand_in({{"bob_LATE_8_4_lesson06.cu", "mended"}});
  CHECK_SAYS(school.pretend_to_grade().text,
             "keeps 3 by hand for total. Without it, that would have gone from 5.5 to 10.5");
  CHECK_SAYS(school.grades()["8"]["notes"], "Another file has come since");

  school.hand_in({{"bob_LATE_8_4_lesson06.cu", "wrong"}});
  CHECK_SAYS(school.pretend_to_grade().text, "Is the download an old one? bob (8): lesson06.cu");
  support::write_file(school / "hw.toml", replaced(text_of(school / "hw.toml"), "report", "essay"));
  CHECK_SAYS(school.pretend_to_grade().text,
             "marks by hand for \"report\", which is no longer a part");
  fs::remove_all(school / "submissions");
  school.hand_in({{"ann_LATE_7_1_lesson07.cu", "a"}});
  CHECK_SAYS(school.grade().text, "Is it another assignment's?");
}

TEST_CASE("what an older lab replaced in an export is no person's change") {
  const School school("[lessons]\n05 = 10\n06 = 10\n");
  school.hand_in({{"ann_7_1_lesson05.cu", "a"}, {"bob_8_1_lesson05.cu", "b"}});
  school.pretend_to_grade(school.with_gradebook(export_with("0", "0")));
  json stored = json::parse(text_of(school / "out/class.json"));
  for (const char* field : {"scheme", "roster", "history", "given", "export_digest"})
    stored.erase(field);
  support::write_file(school / "out/class.json", stored.dump());
  fs::remove_all(school / "out/.written");
  school.pretend_to_grade(school.with_gradebook(export_with("0", "12")));
  CHECK(school.grades()["7"]["total"] == "10");
  CHECK(school.grades()["8"]["total"] == "12");
}

TEST_CASE("a choice of files stands until even a header changes") {
  const School school;
  const std::string answer = "#include \"util.cuh\"\n";
  school.hand_in({{"ann/lesson05.cu", answer}, {"ann/util.cuh", "one"}});
  school.pretend_to_grade();
  write_files(school / "fixes", {{"ann/lesson05.cu", answer}, {"ann/util.cuh", "one"}});
  REQUIRE(run_lab({"grade", school / "hw.toml", school / "fixes", "--out", school / "out", "--fix"})
              .status == 0);
  school.pretend_to_grade();
  CHECK_SAYS(school.grades()["ann"]["notes"], "The instructor chose");
  school.hand_in({{"ann/util.cuh", "other"}});
  school.pretend_to_grade();
  CHECK(school.grades()["ann"]["notes"].empty());
}

TEST_CASE(
    "a regrade of everybody goes on after a kill, and one file that fails does not hold it open") {
  const Graded school;
  classroom::Ledger ledger(school / "out");
  ledger.regrade_all();
  const std::vector<classroom::Job> jobs = ledger.jobs();
  for (std::size_t i = 1; i < jobs.size(); ++i) ledger.write_record(jobs[i], json::object());
  ledger.end_regrade();
  ledger.regrade_all();
  CHECK(ledger.count_pending() == 1);
  ledger.write_failure(jobs[0], "The disk is full.");
  ledger.end_regrade();
  ledger.regrade_all();
  CHECK(ledger.count_pending() == jobs.size());
}

TEST_CASE("released results take a mark by hand, and an edit to them is not lost") {
  const fs::path released = root() / "checker/tests/released";
  const School school;
  support::write_file(school / "hw.toml", text_of(released / "hw.toml"));
  fs::copy(released / "submissions", school / "submissions", fs::copy_options::recursive);
  fs::copy(released / "marks", school / "out", fs::copy_options::recursive);
  const std::string edited = replaced(text_of(school / "out/grades.csv"), "4,10,14", "4,9,13");
  support::write_file(school / "out/grades.csv", edited);
  CHECK_SAYS(school.mark({"bob", "05", "2", "--why", "Tried"}).text,
             "Run ./lab grade on them again");
  const Result result = school.grade();
  CHECK_SAYS(result.text, "An older lab wrote grades.csv");
  CHECK_SAYS(result.text, "ann (ann): lesson05 from 9 to 10");
  CHECK(text_of(files_in(school / "out/edited", ".csv").at(0)) == edited);
  CHECK(school.grades()["bob"]["total"] == "5");
}

}  // namespace lab::tests
