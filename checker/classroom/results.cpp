#include "classroom/results.hpp"

#include <fmt/format.h>

#include "classroom/pages.hpp"
#include "support/files.hpp"

namespace lab::classroom {

std::vector<std::string> write_results(const Assignment& assignment, const Ledger& ledger,
                                       Gradebook* gradebook) {
  std::string grades = "id,name";
  for (const Assignment::Part& part : assignment.parts) grades += ",lesson" + part.lesson.number;
  grades += ",total,notes\n";

  fs::create_directories(ledger.folder() / "feedback");
  ClassPage page(assignment);
  std::vector<std::string> not_graded;
  for (const auto& [id, student] : ledger.contents.students) {
    const Marks marks = marks_of(student, assignment, ledger);
    grades += csv_text(id) + "," + csv_text(student.name);
    for (const Mark& mark : marks.lessons) grades += "," + points_text(mark.points);
    grades += fmt::format(",{},{}\n", points_text(marks.total), csv_text(marks.notes));

    const fs::path feedback = fs::path("feedback") / (file_name_for(student) + ".html");
    support::replace_file(ledger.folder() / feedback, feedback_page(assignment, student, marks));
    page.add(student, marks, feedback);
    if (gradebook) gradebook->enter(student, marks.total);
    if (!marks.total) not_graded.push_back(fmt::format("{}: {}", id, marks.notes));
  }
  support::replace_file(ledger.folder() / "class.html", page.text(ledger));
  support::replace_file(ledger.folder() / "grades.csv", grades);
  if (gradebook) support::replace_file(ledger.folder() / "gradebook.csv", gradebook->bytes());
  return not_graded;
}

}  // namespace lab::classroom
