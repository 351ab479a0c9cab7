#include "cli/classroom/summary.hpp"

#include <fmt/format.h>

#include "report/layout.hpp"
#include "support/files.hpp"

namespace lab::cli {

void print_list(const std::string& heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) fmt::print("\n{}\n", report::printable(heading));
  for (const std::string& line : lines) fmt::print("  {}\n", report::printable(line));
  std::fflush(stdout);
}

void print_questions(const std::vector<std::string>& questions) {
  print_list("Check these settings:", questions);
}

void print_edits(const classroom::Notices& notices) {
  print_list("Changes that were made by hand (./lab mark can withdraw a mark):", notices);
}

bool print_changes(const classroom::Results& results, classroom::Ledger& ledger) {
  std::vector<std::string> lines;
  const classroom::Change* last = nullptr;
  for (const classroom::Change& change : ledger.contents.unshown) {
    if (last && last->id == change.id)
      lines.back() += "; ";
    else
      lines.push_back(fmt::format("{} ({}): ", change.name, change.id));
    lines.back() += fmt::format("{} from {} to {}", change.heading, change.before, change.after);
    last = &change;
  }
  print_list("Marks that changed, as changes.csv has them:", lines);
  print_list("Changes that do not count, until you withdraw a mark by hand:", results.hidden);
  ledger.contents.unshown.clear();
  ledger.save();
  return !lines.empty();
}

void print_gradebook(const classroom::Results& results, const classroom::Ledger& ledger) {
  print_list(
      support::shown_path(ledger.folder()) + "/gradebook.csv is your export, with the totals:",
      results.gradebook);
}

}  // namespace lab::cli
