#include "course/catalog/hints.hpp"

#include <cctype>

#include "course/catalog/blank.hpp"
#include "course/catalog/outline.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/compiler.hpp"

namespace lab::course {

using namespace judge;

namespace {

using CodeLines = std::multiset<std::string>;

// With no comments or spaces, and none that is only punctuation.
CodeLines code_lines(const std::string& source) {
  const std::string code = code_of(support::normalise_source(source));
  CodeLines lines;
  for (const std::string_view spaced : support::split_lines(code)) {
    std::string line(spaced);
    std::erase_if(line, [](unsigned char c) { return std::isspace(c); });
    if (std::ranges::any_of(line, [](unsigned char c) { return std::isalnum(c); }))
      lines.insert(std::move(line));
  }
  return lines;
}

CodeLines code_lines_in(const std::filesystem::path& file) {
  std::error_code missing;
  if (std::filesystem::file_size(file, missing) > toolchain::largest_source) return {};
  return code_lines(support::read_file(file).value_or(""));
}

CodeLines lines_only_in(const CodeLines& these, const CodeLines& those) {
  CodeLines only;
  std::ranges::set_difference(these, those, std::inserter(only, only.end()));
  return only;
}

// The lines that the solution puts in, and those that it takes out.
struct Mending {
  CodeLines added;
  CodeLines removed;
};

Mending mending_from(const CodeLines& before, const CodeLines& after) {
  return {lines_only_in(after, before), lines_only_in(before, after)};
}

bool includes_mending(const Mending& done, const Mending& needed) {
  return !(needed.added.empty() && needed.removed.empty()) &&
         std::ranges::includes(done.added, needed.added) &&
         std::ranges::includes(done.removed, needed.removed);
}

}  // namespace

bool is_built_on_starter(const Lesson& lesson, const std::filesystem::path& file) {
  // Every answer has the contract's lines. Where there is no kernel, a repair rewrites most lines.
  const std::optional<std::string> blank = blank_of(lesson);
  const double least_share = blank ? 0.5 : 0.25;
  const CodeLines own =
      lines_only_in(code_lines_in(lesson.starter()), code_lines(blank.value_or("")));
  const std::size_t left = own.size() - lines_only_in(own, code_lines_in(file)).size();
  return double(left) >= least_share * double(own.size());
}

bool hints_fit(const Lesson& lesson, const std::filesystem::path& file, const Verdict& verdict) {
  if (lesson.hints.empty()) return false;
  if (lesson.is_challenge()) return true;
  if (!is_built_on_starter(lesson, file)) return false;
  const CodeLines starter = code_lines_in(lesson.starter());
  const Mending needed =
      lesson.has_solution() ? mending_from(starter, code_lines_in(lesson.solution())) : Mending{};
  if (includes_mending(mending_from(starter, code_lines_in(file)), needed)) return false;

  const std::vector<std::string> later = lesson.later_findings;
  const auto is_faulty_line = [&](const Location& place) {
    const CodeLines line = code_lines(place.text);
    return !line.empty() && needed.removed.contains(*line.begin());
  };
  const auto is_starters = [&](const Finding& finding) {
    const auto is_named = [&](const std::string& name) {
      return name == finding.stable_id() || name == finding.title;
    };
    const auto is_later = [&](const std::string& words) {
      return is_named(words) || finding.title.find(words) != std::string::npos;
    };
    return finding.kind != "compile-error" &&
           (std::ranges::any_of(lesson.starter_findings, is_named) ||
            std::ranges::any_of(later, is_later) ||
            std::ranges::any_of(finding.locations, is_faulty_line));
  };
  // Whatever the untouched starter fails with is its own mistake.
  return code_lines_in(file) == starter || std::ranges::any_of(verdict.rows, [&](const Row& row) {
           return std::ranges::any_of(row.findings, is_starters);
         });
}

}  // namespace lab::course
