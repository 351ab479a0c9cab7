#include "cli/study/diff.hpp"

#include <fmt/format.h>

#include "cli/study/typeset.hpp"
#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t context = 3;

struct Edit {
  char sign;  // ' ', '-' or '+'
  std::string_view line;
  std::size_t before;  // How many lines of each text precede it.
  std::size_t after;
};

// Keeps the longest common subsequence.
std::vector<Edit> edits_between(const Lines& a, const Lines& b) {
  std::vector common(a.size() + 1, std::vector<std::uint16_t>(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;)
    for (std::size_t j = b.size(); j-- > 0;)
      common[i][j] =
          a[i] == b[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);

  std::vector<Edit> edits;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    if (i < a.size() && j < b.size() && a[i] == b[j])
      edits.push_back({' ', a[i], i, j});
    else if (j == b.size() || (i < a.size() && common[i + 1][j] >= common[i][j + 1]))
      edits.push_back({'-', a[i], i, j});
    else
      edits.push_back({'+', b[j], i, j});
    i += edits.back().sign != '+';
    j += edits.back().sign != '-';
  }
  return edits;
}

std::string hunk(const Edit* first, const Edit* end, const report::Style& style) {
  std::string text;
  std::size_t before = 0;
  std::size_t after = 0;
  for (const Edit* edit = first; edit != end; ++edit) {
    before += edit->sign != '+';
    after += edit->sign != '-';
    const Look changed = edit->sign == '-' ? Look::red : Look::green;
    text += paint(edit->sign + report::printable(edit->line),
                  edit->sign == ' ' ? Look::plain : changed, style);
    text += '\n';
  }
  const std::string place = fmt::format("@@ -{},{} +{},{} @@", first->before + (before != 0),
                                        before, first->after + (after != 0), after);
  return paint(place, Look::cyan, style) + "\n" + text;
}

}  // namespace

std::string diff(std::string_view before, std::string_view after, const report::Style& style) {
  const std::vector<Edit> edits =
      edits_between(support::split_lines(before), support::split_lines(after));
  std::string text;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (edits[i].sign == ' ') continue;
    const std::size_t first = i - std::min(i, context);
    for (std::size_t j = i + 1; j < edits.size() && j <= i + 2 * context + 1; ++j)
      if (edits[j].sign != ' ') i = j;
    text += hunk(&edits[first], edits.data() + std::min(edits.size(), i + context + 1), style);
  }
  return text;
}

}  // namespace lab::cli
