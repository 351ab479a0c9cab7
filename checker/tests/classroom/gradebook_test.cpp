#include "classroom/gradebook.hpp"

#include <random>
#include <regex>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/classroom/school.hpp"

namespace lab::tests {
namespace {

using Source = classroom::Student::Source;

// Student 1 has 7.5, student 2 has 10, and student 3 is not graded.
struct Filled {
  Filled(const std::string& bytes, Source source, const std::optional<std::string>& column = {},
         const std::string& prefix = {}) {
    const School school;
    support::write_file(school / "export.csv", bytes);
    std::map<std::string, classroom::Student> students;
    for (const char* id : {"1", "2", "3"})
      students[prefix + id] = {prefix + id, "Same Name", source};
    try {
      classroom::Gradebook book(school / "export.csv",
                                classroom::load_assignment(school / "hw.toml"), column, students);
      book.enter(students[prefix + "1"], 7.5);
      book.enter(students[prefix + "2"], 10);
      book.enter(students[prefix + "3"], std::nullopt);
      result = book.bytes();
      for (const std::string& remark : book.remarks()) said += remark + "\n";
    } catch (const support::UsageError& error) {
      said = error.what();
    }
  }

  std::string result;
  std::string said;
};

const std::string canvas_export =
    "Student,ID,SIS User ID,Section,Homework 1 (11),Homework 2 (12)\n"
    "    Points Possible,,,,5.00,10.00\n"
    "\"Núñez, José \"\"Pepe\"\"\",1,2,A,4.50,<one>\n"
    "\n"
    "\"Doe,\nJane\",2,1,A,5.00,EX\n"
    "\"Roe, Al\",3,9,B,,3.00\n"
    "\"Poe, Ed\",4,3,B,,\n";

// Less the other assignment's column.
std::string as_uploaded(std::string text) {
  for (const char* cell : {"Homework 1 \\(11\\)", "5[.,]00", "4[.,]50"})
    text = std::regex_replace(text, std::regex(std::string(cell) + "[,;\t]"), "");
  return std::regex_replace(text, std::regex("B([,;\t])[,;\t]"), "B$1");
}

}  // namespace

TEST_CASE(
    "a Canvas export is filled in by id, loses the other assignments, and keeps every other byte") {
  const std::string crlf = replaced(canvas_export, "\n", "\r\n");
  for (const std::string& form :
       {canvas_export, "\xEF\xBB\xBF" + crlf, "Grades for CS 101,,\n,,\n" + canvas_export,
        "sep=,\n" + canvas_export, replaced(canvas_export, ",", "\t")}) {
    const Filled filled(replaced(form, "<one>", ""), Source::canvas);
    CHECK(filled.result == as_uploaded(replaced(form, "<one>", "7.5")));
    CHECK_SAYS(filled.said, "1 mark went into the column \"Homework 2 (12)\"");
    CHECK_SAYS(filled.said, "(2) is excused");
    CHECK_SAYS(filled.said, "(3) is not graded");
  }
  const std::string european =
      replaced(replaced(replaced(crlf, ",", ";"), ".00", ",00"), ".50", ",50");
  for (const char* encoding : {"UTF-8", "UTF-16", "CP1252"}) {
    const auto saved = [&](const std::string& text, const char* mark) {
      return support::convert(replaced(text, "<one>", mark), "UTF-8", encoding).value_or("?");
    };
    CHECK(Filled(saved(european, ""), Source::canvas).result ==
          saved(as_uploaded(european), "7,5"));
  }
}

TEST_CASE("a Moodle worksheet is filled in, in any language") {
  const std::string english =
      "Identifier,\"Full name\",Status,Grade,\"Maximum Grade\",\"Last modified (grade)\"\n"
      "\"Participant 2\",\"Zoë Ng\",Submitted,<two>,10.00,-\n"
      "\"Participant 1\",\"Al Roe\",Submitted,<one>,10.00,-\n"
      "\"Participant 12\",\"Ed Poe\",\"No submission\",,10.00,-";
  const std::string german =
      "ID,\"Vollständiger Name\",Status,Bewertung,Bestwertung,\"Zuletzt geändert (Bewertung)\"\n"
      "Teilnehmer/in2,\"Zoë Ng\",Abgegeben,<two>,\"10,00\",-\n"
      "Teilnehmer/in1,\"Al Roe\",Abgegeben,<one>,\"10,00\",-\n";
  const auto with = [](const std::string& form, const char* one, const char* two) {
    return replaced(replaced(form, "<one>", one), "<two>", two);
  };
  CHECK(Filled(with(english, "", ""), Source::moodle).result == with(english, "7.5", "10"));
  CHECK(Filled(with(german, "", ""), Source::moodle).result == with(german, "\"7,5\"", "10"));
  CHECK_SAYS(Filled(with(english, "2.00", ""), Source::moodle).said,
             "(1) had 2.00, and now has 7.5");
  CHECK_SAYS(Filled(replaced(with(english, "", ""), "10.00", "100.00"), Source::moodle).said,
             "out of 100, and the assignment is out of 10");
}

TEST_CASE("folders are joined with a roster of logins") {
  const std::string roster =
      "login;Section;Midterm;Quiz;Homework "
      "2;Grade\nabc1;101.1;71;10,0;<one>;A\nabc2;101.2;88;10,0;Excused;B\n";
  for (const char* prefix : {"abc", "home-work-ABC"})
    CHECK(Filled(replaced(roster, "<one>", ""), Source::folder, {}, prefix).result ==
          replaced(roster, "<one>", "7,5"));
}

TEST_CASE("a gradebook that leaves room for a wrong guess is refused") {
  const std::string renamed = replaced(canvas_export, "Homework 2", "HW2");
  CHECK_SAYS(Filled(renamed, Source::canvas).said,
             "No column is named \"Homework 2\". Choose one with --column");
  CHECK(Filled(renamed, Source::canvas, "hw2").result ==
        as_uploaded(replaced(renamed, "<one>", "7.5")));
  CHECK_SAYS(Filled(renamed, Source::canvas, "ID").said, "holds the students' ids");
  CHECK_SAYS(Filled(replaced(canvas_export, "Homework 1", "Homework 2"), Source::canvas).said,
             "Several columns");
  CHECK_SAYS(Filled(canvas_export, Source::moodle).said, "grading worksheet");
  CHECK_SAYS(Filled(canvas_export, Source::folder).said, "Both \"ID\" and \"SIS User ID\"");
  CHECK_SAYS(Filled("Student,ID,Homework 2\nSame Name,8,\n", Source::canvas).said,
             "never on names");
  CHECK_SAYS(Filled("Student,ID\n\"open,1\n", Source::canvas).said,
             "A quote in row 2 is never closed");
  CHECK_SAYS(Filled("", Source::canvas).said, "no header");
  CHECK_SAYS(Filled("PK\3\4", Source::canvas).said, "Export it as CSV");
}

TEST_CASE("any table that is read is written back as it was, and any text stays one cell of text") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const std::string_view letters = "a1 ,;\t\"\r\n=+-@";
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 24, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    CAPTURE(text);
    const classroom::Table row("id,name,total\nx," + classroom::csv_text(text) + ",end\n");
    CHECK(row.at(1, 2) == "end");
    CHECK(row.at(1, 1).find_first_of("=+-@") != 0);
    try {
      const std::string again = classroom::Table(text).bytes();
      CHECK(again == text);
    } catch (const support::UsageError&) {
      CHECK(text.find('"') != std::string::npos);
    }
  }
}

}  // namespace lab::tests
