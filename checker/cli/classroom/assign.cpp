// `assign` and `submit`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/gradescope.hpp"
#include "classroom/handout.hpp"
#include "classroom/submission.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/summary.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {

int assign(const std::string& assignment_file, const std::string& out, bool gradescope) {
  const classroom::Assignment assignment = classroom::load_assignment(assignment_file);
  std::vector<std::string> questions = assignment.questions;
  if (assignment.deadline.due && *assignment.deadline.due < std::time(nullptr))
    questions.push_back(fmt::format("It was due on {}, which is past. Is the year right?",
                                    assignment.deadline.due_text));
  print_questions(questions);
  const std::filesystem::path place = std::filesystem::absolute(out);
  fmt::print(stderr, "Checking and sealing the solutions.\n");
  if (!gradescope) {
    classroom::write_handout(assignment, place, true);
    fmt::print("The students' copy is {}. Send it as it is, hidden files included.\n",
               report::printable(support::shown_path(place)));
    return judge::passed;
  }
  const std::filesystem::path zip = place.extension() == ".zip" ? place : place / "autograder.zip";
  create_directories(zip.parent_path());
  const std::vector<std::string> advice = classroom::write_autograder(assignment, zip);
  fmt::print("Upload {} as the assignment's autograder.\n",
             report::printable(support::shown_path(zip)));
  for (const std::string& line : advice) fmt::print("{}\n", line);
  return judge::passed;
}

int submit(const std::optional<std::string>& out) {
  const classroom::Assignment assignment = classroom::assignment_of_this_copy();
  std::filesystem::path zip =
      out ? std::filesystem::absolute(*out) : course::course_folder() / "submission.zip";
  if (is_directory(zip)) zip /= "submission.zip";
  if (zip.extension() != ".zip")
    throw support::UsageError("--out must name a .zip file, or a folder that is there.");
  const classroom::Packed packed = classroom::pack_submission(assignment, zip);
  for (const std::string& warning : packed.warnings)
    fmt::print("Note: {}\n", report::printable(warning));
  fmt::print("Packed: {}\n", report::printable(fmt::to_string(fmt::join(packed.names, ", "))));
  fmt::print("Hand in {}{}\nNothing has been sent. If you edit again, run ./lab submit again.\n",
             is_directory(packed.place) ? "the files in " : "",
             report::printable(support::shown_path(packed.place)));
  return judge::passed;
}

}  // namespace lab::cli
