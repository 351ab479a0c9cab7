// An instructor's folder: an assignment, submissions and results.
#pragma once

#include <map>

#include "support/process.hpp"
#include "tests/support.hpp"

namespace lab::tests {

using Files = std::map<std::string, std::string>;
using Grades = std::map<std::string, std::map<std::string, std::string>>;  // By id, then by column.

Grades grades_in(const fs::path& results);

class School {
 public:
  explicit School(const std::string& settings = "[lessons]\n05 = 10\n");

  fs::path operator/(const std::string& name) const { return folder_.path() / name; }
  void hand_in(const Files& files) const;  // Under submissions/.
  Words grade_command(const Words& options = {"--no-gpu"}) const;
  Result grade(const Words& options = {"--no-gpu"}) const {
    return run_lab(grade_command(options));
  }
  // As grade(), but no file is run: one that says "wrong" earns nothing, and any other everything.
  Result pretend_to_grade(Words options = {}) const;
  Result mark(Words arguments) const;                    // After the folder of results.
  Words with_gradebook(const std::string& bytes) const;  // Writes it, and gives the options.
  Grades grades() const { return grades_in(*this / "out"); }
  std::string feedback(const std::string& id) const {
    return text_of(*this / ("out/feedback/" + id + ".html"));
  }
  std::vector<json> records(const std::string& id) const;

 private:
  TemporaryFolder folder_;
};

// Listens on a free port of the loopback address.
struct Listener {
  Listener();
  support::Descriptor socket;
  int port = 0;
};

void write_files(const fs::path& folder, const Files& files);
Files contents_of(const fs::path& folder_or_zip);
std::string zip_of(const Files& files);  // Stored as named, whatever the names are.
std::string zip_with_link(const std::string& name, const std::string& target);
std::string solution_of(const std::string& lesson);
std::string standalone(
    const std::string& answer);  // A file under answers/, with parts.cuh pasted in.
bool can_grade();                // If not, it says that it is skipped.

}  // namespace lab::tests
