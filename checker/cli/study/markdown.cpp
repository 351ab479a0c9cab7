#include "cli/study/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "cli/study/markdown_spans.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using support::trim;
using Cells = std::vector<std::string>;

std::size_t indent_of(std::string_view line) {
  return std::min(line.find_first_not_of(' '), line.size());
}
bool is_fence(std::string_view line) { return line.starts_with("```") || line.starts_with("~~~"); }
bool is_heading(std::string_view line) {
  const std::size_t level = line.find_first_not_of('#');
  return level != 0 && level != none && line[level] == ' ';
}

// The length of a list item's "- " or "12. "; 0 on any other line.
std::size_t marker_length(std::string_view line) {
  if (line.starts_with("- ") || line.starts_with("* ") || line.starts_with("+ ")) return 2;
  const std::size_t digits = line.find_first_not_of("0123456789");
  return digits != 0 && digits != none && line.substr(digits).starts_with(". ") ? digits + 2 : 0;
}

Cells cells_of(std::string_view line) {
  Cells cells(1);
  for (std::size_t i = 1; i < line.size(); ++i) {
    const bool escaped = line.substr(i).starts_with("\\|");
    i += escaped;
    if (line[i] != '|' || escaped)
      cells.back() += line[i];
    else if (i + 1 < line.size())
      cells.emplace_back();
  }
  return cells;
}

class Page {
 public:
  Page(std::span<const std::string_view> lines, std::filesystem::path folder,
       const report::Style& style)
      : lines_(lines), folder_(std::move(folder)), style_(style) {}

  std::string render() {
    std::string text;
    while (!lines_.empty()) {
      const std::string part = block();
      if (part != "\n" || !(text.empty() || text.ends_with("\n\n"))) text += part;
    }
    return text;
  }

 private:
  std::string_view ahead() const { return lines_.empty() ? "" : trim(lines_.front()); }
  std::string_view take() { return std::exchange(lines_, lines_.subspan(1)).front(); }
  std::string spans(std::string_view text, Look look = Look::plain) const {
    return render_spans(trim(text), look, folder_, style_);
  }

  std::string block() {
    if (is_fence(ahead())) return code();
    if (is_heading(ahead())) return heading();
    if (ahead().starts_with('|')) return table();
    if (ahead().starts_with('>')) return quotation();
    if (ahead().starts_with("<!--")) return comment();
    if (!ahead().empty()) return paragraph();
    take();
    return "\n";
  }

  std::string code() {
    const std::string_view fence = trim(take()).substr(0, 3);
    std::string text;
    while (!lines_.empty()) {
      const std::string_view line = take();
      if (trim(line).starts_with(fence)) break;
      text += line.empty() ? "\n" : fmt::format("  {}\n", line);
    }
    return text;
  }

  std::string heading() {
    const std::string_view line = trim(take());
    const std::string title = spans(line.substr(line.find(' ')), Look::bold);
    return fmt::format(
        "{}\n{}\n", fold(title, style_.width),
        std::string(std::min(columns(title), style_.width), line[1] == ' ' ? '=' : '-'));
  }

  std::string comment() {
    while (!lines_.empty() && take().find("-->") == none) {
    }
    return "";
  }

  std::string quotation() {
    std::string text;
    while (ahead().starts_with('>')) text += fmt::format(" {}", trim(trim(take()).substr(1)));
    return fold("  | " + spans(text, Look::italic), style_.width, "  | ") + "\n";
  }

  std::string paragraph() {
    const std::size_t marker = marker_length(ahead());
    std::string lead(indent_of(lines_.front()), ' ');
    lead += marker == 2 ? "- " : ahead().substr(0, marker);
    std::string text(trim(take()).substr(marker));
    // Only "1." may begin a list within a paragraph: any other number ends a sentence.
    const auto begins_item = [&] {
      const std::size_t next = marker_length(ahead());
      return next == 2 || (next != 0 && (!lead.empty() || ahead().starts_with("1. ")));
    };
    while (!ahead().empty() && !is_fence(ahead()) && !is_heading(ahead()) && !begins_item() &&
           ahead().find_first_of("|>") != 0 && !ahead().starts_with("<!--"))
      text += fmt::format(" {}", trim(take()));
    return fold(lead + spans(text), style_.width, std::string(lead.size(), ' ')) + "\n";
  }

  std::string table() {
    std::vector<Cells> rows;
    std::vector<std::size_t> widths;
    while (ahead().starts_with('|')) {
      const std::string_view line = trim(take());
      if (rows.size() == 1 && line.find_first_not_of("|-: ") == none) continue;
      Cells& cells = rows.emplace_back(cells_of(line));
      widths.resize(std::max(widths.size(), cells.size()), 1);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = spans(cells[i], rows.size() == 1 ? Look::bold : Look::plain);
        widths[i] = std::max(widths[i], columns(cells[i]));
      }
    }
    // The widest column gives way, and its cells take several lines.
    constexpr std::size_t narrowest = 8;
    while (std::accumulate(widths.begin(), widths.end(), 2 * widths.size()) > style_.width &&
           std::ranges::max(widths) > narrowest)
      --*std::ranges::max_element(widths);

    Cells rule;
    for (const std::size_t width : widths) rule.emplace_back(width, '-');
    rows.insert(rows.begin() + 1, rule);
    std::string text;
    for (const Cells& cells : rows) text += table_row(cells, widths);
    return text;
  }

  static std::string table_row(const Cells& cells, const std::vector<std::size_t>& widths) {
    std::vector<std::string> lines;
    std::size_t start = 2;
    for (std::size_t i = 0; i < cells.size(); start += widths[i++] + 2) {
      const std::string folded = fold(cells[i], widths[i]);
      const std::vector<std::string_view> parts = support::split_lines(folded);
      lines.resize(std::max(lines.size(), parts.size()));
      for (std::size_t j = 0; j < parts.size(); ++j) {
        const std::size_t used = columns(lines[j]);
        lines[j].append(std::max(start, used + 1) - used, ' ').append(parts[j]);
      }
    }
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    return text;
  }

  std::span<const std::string_view> lines_;
  std::filesystem::path folder_;
  report::Style style_;
};

}  // namespace

std::string render_page(const std::filesystem::path& page, const report::Style& style) {
  support::require_source(page);
  const std::string text =
      report::printable(support::normalise_source(support::read_file(page).value_or("")));
  const std::vector<std::string_view> lines = support::split_lines(text);
  return Page(lines, page.parent_path(), style).render();
}

}  // namespace lab::cli
