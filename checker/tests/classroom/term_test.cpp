// A whole term, with each command killed before each file that it replaces.
#include "config.hpp"
#include "support/files.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

constexpr const char* settings = R"(due = "2027-02-05 23:59+01:00"
late_penalty_per_day = 10
folders = ["course"]
[lessons]
05 = 10
[by_hand]
report = 5
)";

std::string worksheet(const std::string& cyds_status, const std::string& anns_grade = "") {
  return "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
         "Participant 1,Ann Roe,Submitted for grading," +
         anns_grade +
         ",15.00,-,\n"
         "Participant 2,Bob Poe,Submitted for grading,,15.00,-,\n"
         "Participant 3,Cyd Ng," +
         cyds_status +
         ",,15.00,-,\n"
         "Participant 4,Dee Oh,No submission,,15.00,-,\n";
}

class Term : public School {
 public:
  Term() : School(settings) {
    for (const char* part : {"lessons", "solutions"}) {
      fs::create_directories(*this / "course" / part);
      fs::copy(root() / part / "05-reduction-strided", *this / "course" / part / "05-sums",
               fs::copy_options::recursive);
    }
  }

  // Returns all that the command said, in all its runs.
  std::string survive(Words command) {
    const Grades before = fs::exists(*this / "out/grades.csv") ? grades() : Grades{};
    std::vector<Grades> after_kills;
    std::string said;
    command.insert(command.begin(), lab_program());
    fs::remove(*this / "kills");
    for (;; ++kills) {
      const support::Finished run = support::run(
          {command,
           {},
           {{"LD_PRELOAD", fs::path(config::build) / "checker/tests/classroom/libkiller.so"},
            {"KILL_IN", fs::weakly_canonical(*this / "out")},
            {"KILL_LOG", *this / "kills"},
            {"TMPDIR", *this / ""}}},
          {.seconds = 600});
      said += run.output;
      if (run.ending.succeeded()) break;
      REQUIRE_MESSAGE(run.ending.why == support::Ending::signalled, run.output);
      REQUIRE(after_kills.size() < 100);
      after_kills.push_back(before.empty() ? before : grades_after_another_command());
    }
    const Grades after = grades();
    for (const Grades& seen : after_kills)
      for (const auto& [id, row] : before)
        for (const std::string part : {"lesson05", "report"}) {
          if (part == "lesson05" && row.at("notes").find("Not submitted") != std::string::npos)
            continue;
          INFO(id, " ", part, "\n", said);
          const std::string mark = seen.at(id).at(part);
          CHECK_MESSAGE((mark == row.at(part) || mark == after.at(id).at(part)), mark);
        }
    return said;
  }

  std::string survive_grading(Words options = {}) {
    options.insert(options.end(), {"--no-gpu", "--jobs", "1"});
    return survive(grade_command(options));
  }

  std::string survive_marking(Words arguments) {
    arguments.insert(arguments.begin(), {"mark", *this / "out"});
    return survive(arguments);
  }

  std::string row(const std::string& id) const {
    const auto cells = grades().at(id);
    return cells.at("lesson05") + " + " + cells.at("report") + " = " + cells.at("total");
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    support::write_file(*this / file, replaced(text_of(*this / file), from, to));
  }

  unsigned kills = 0;

 private:
  // On a copy, as if the instructor had turned to something else.
  Grades grades_after_another_command() const {
    const TemporaryFolder copy;
    fs::copy(*this / "out", copy.path(), fs::copy_options::recursive);
    const Result result = run_lab({"mark", copy.path(), "1", "--comment", "Something else."});
    REQUIRE_MESSAGE(result.status == 0, result.text);
    return grades_in(copy.path());
  }
};

}  // namespace

TEST_CASE("a term goes from the assignment to the gradebook, and no kill loses a mark") {
  if (!can_grade()) return;
  Term term;

  // Assigned, and Ann hands in an answer that is all in a header of hers.
  REQUIRE(run_lab({"assign", term / "hw.toml", "--out", term / "copy"}).status == 0);
  CHECK_SAYS(text_of(term / "copy/README.md"),
             "It is due on Friday 5 February 2027, 23:59 +0100. Late work loses 10% for each day");
  write_files(term / "copy", {{"lessons/05-sums/lesson05.cu", "#include \"mine/sum.cuh\"\n"},
                              {"lessons/05-sums/mine/sum.cuh", solution_of("05")},
                              {"report.pdf", "Ann's"}});
  {
    const Variable course("KERNEL_LAB_COURSE", term / "copy");
    CHECK_SAYS(run_lab({"submit"}).text, "Packed: lesson05.cu, mine/sum.cuh, report.pdf");
  }
  term.hand_in(
      {{"Ann Roe_1_assignsubmission_file/submission.zip", text_of(term / "copy/submission.zip")},
       {"Bob Poe_2_assignsubmission_file/lesson05.cu", solution_of("04")}});

  // Graded, and the reports marked.
  CHECK_SAYS(term.survive_grading(term.with_gradebook(worksheet("No submission"))),
             "Enrolled, and sent nothing: Cyd Ng (3) Dee Oh (4)");
  CHECK(term.row("1") == "10 + not graded = not graded");
  write_files(term / "", {{"reports.csv", "id,report,comment\n1,4,Clear.\n2,3,\n3,5,\n"}});
  term.survive_marking({"--from", term / "reports.csv"});
  CHECK(term.row("1") == "10 + 4 = 14");
  const double bobs = std::stod(term.grades()["2"]["lesson05"]);
  CHECK((bobs > 6 && bobs < 8));

  // Cyd's work comes late, and then an extension is granted.
  term.hand_in({{"Cyd Ng_3_assignsubmission_file/lesson05.cu", solution_of("05")}});
  const std::string late = "Submitted for grading - 2 days 3 hours late";
  term.survive_grading(term.with_gradebook(worksheet(late)));
  CHECK(term.row("3") == "7 + 3.5 = 10.5");
  term.edit("hw.toml", "[by_hand]", "[extensions]\n3 = 2\n[by_hand]");
  CHECK_SAYS(term.survive_grading(), "Cyd Ng (3): lesson05 from 7 to 9; report from 3.5 to 4.5");

  // Bob appeals, and a spreadsheet raises his report.
  term.edit("out/grades.csv", ",3,", ",3.5,");
  term.survive_marking({"2", "05", "8", "--why", "The budget was unclear"});
  CHECK(term.row("2") == "8 + 3.5 = 11.5");

  // The lesson is mended, and everybody is graded again. The appeal stands until it is withdrawn.
  term.edit("course/lessons/05-sums/lesson.toml", "\"technique/packed-lanes\",", "");
  term.survive_grading({"--regrade-all"});
  CHECK(term.records("1").size() == 2);
  CHECK(term.row("2") == "8 + 3.5 = 11.5");
  CHECK_SAYS(term.feedback("2"), "The budget was unclear");
  term.survive_marking({"2", "05", "--withdraw"});
  CHECK(term.row("2") == "10 + 3.5 = 13.5");

  // Ann's mark was raised in Moodle, and the last export keeps it.
  term.survive_grading(term.with_gradebook(worksheet(late, "14.50")));
  CHECK(term.row("1") == "10 + 4 = 14.5");
  CHECK(term.row("3") == "9 + 4.5 = 13.5");
  const std::string upload = text_of(term / "out/gradebook.csv");
  for (const std::string& cells :
       {std::string("grading,14.5,15.00"), late + ",13.5,15.00",
        "grading," + term.grades()["2"]["total"] + ",15.00", std::string("No submission,,15.00")})
    CHECK_SAYS(upload, cells);
  CHECK_SAYS(
      contents_of(term / "out/feedback.zip").at("Ann Roe_1_assignsubmission_file/feedback.html"),
      "Clear.");
  CHECK_SAYS(text_of(term / "out/changes.csv"), "3,Cyd Ng,total,10.5,13.5");
  CHECK_SAYS(text_of(term / "out/similar.csv"),
             "lesson05,3,Cyd Ng,stock solution,stock solution,100,100,100,");
  CHECK(squeezed(term.mark({}).text) ==
        squeezed("By hand: Ann Roe (1): report is 4. Ann Roe (1): total is 14.5. Changed by the "
                 "instructor in the gradebook Ann Roe (1): a comment on total. Clear. Bob Poe (2): "
                 "report is 3.5. Changed by the instructor Cyd Ng (3): report is 5."));
  CHECK(term.kills > 100);
}

}  // namespace lab::tests
