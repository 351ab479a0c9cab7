#include "cli/study/markdown_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "cli/study/markdown_inlines.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using Cells = std::vector<std::string>;

std::string indented(std::string_view text, std::string_view first, std::string_view later) {
  std::string result;
  for (const std::string_view line : support::split_lines(text)) {
    const std::string_view lead = result.empty() ? first : later;
    result += line.empty() ? lead.substr(0, lead.find_last_not_of(' ') + 1) : lead;
    result.append(line) += '\n';
  }
  return result;
}

class Blocks {
 public:
  Blocks(const std::filesystem::path& folder, const report::Style& style, Look look)
      : folder_(folder), style_(style), look_(look) {}

  std::string render(cmark_node* parent, std::string_view gap = "\n") const {
    std::string text;
    for (cmark_node* node : children_of(parent))
      if (!is_html_comment(node)) text.append(text.empty() ? "" : gap).append(block(node));
    return text;
  }

 private:
  Blocks narrower(std::size_t indent, Look look) const {
    Blocks inner(folder_, style_, look);
    inner.style_.width -= std::min(indent, style_.width - 1);
    return inner;
  }

  std::string inlines(cmark_node* parent, Look look) const {
    return render_inlines(parent, look, folder_, style_);
  }

  std::string block(cmark_node* node) const {
    if (cmark_node_get_type_string(node) == std::string_view("table")) return table(node);
    switch (cmark_node_get_type(node)) {
      case CMARK_NODE_HEADING: return heading(node);
      case CMARK_NODE_LIST: return list(node);
      case CMARK_NODE_BLOCK_QUOTE: return quotation(node);
      case CMARK_NODE_CODE_BLOCK: return indented(literal_of(node), "  ", "  ");
      case CMARK_NODE_HTML_BLOCK: return literal_of(node);
      case CMARK_NODE_THEMATIC_BREAK: return "---\n";
      default: return fold(inlines(node, look_), style_.width) + "\n";
    }
  }

  std::string heading(cmark_node* node) const {
    const std::string title = inlines(node, Look::bold);
    return fmt::format("{}\n{}\n", fold(title, style_.width),
                       std::string(std::min(columns(title), style_.width),
                                   cmark_node_get_heading_level(node) == 1 ? '=' : '-'));
  }

  std::string quotation(cmark_node* node) const {
    constexpr std::string_view bar = "  | ";
    return indented(narrower(bar.size(), Look::italic).render(node), bar, bar);
  }

  std::string list(cmark_node* node) const {
    const bool is_numbered = cmark_node_get_list_type(node) == CMARK_ORDERED_LIST;
    const std::string_view gap = cmark_node_get_list_tight(node) ? "" : "\n";
    int number = cmark_node_get_list_start(node);
    std::string text;
    for (cmark_node* item : children_of(node)) {
      const std::string marker = is_numbered ? fmt::format("{}. ", number++) : "- ";
      if (!text.empty()) text += gap;
      text += indented(narrower(marker.size(), look_).render(item, gap), marker,
                       std::string(marker.size(), ' '));
    }
    return text;
  }

  std::string table(cmark_node* node) const {
    std::vector<Cells> rows;
    std::vector<std::size_t> widths;
    for (cmark_node* row : children_of(node)) {
      Cells& cells = rows.emplace_back();
      for (cmark_node* cell : children_of(row))
        cells.push_back(inlines(cell, rows.size() == 1 ? Look::bold : look_));
      widths.resize(std::max(widths.size(), cells.size()), 1);
      for (std::size_t i = 0; i < cells.size(); ++i)
        widths[i] = std::max(widths[i], columns(cells[i]));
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

  const std::filesystem::path& folder_;
  report::Style style_;
  Look look_;
};

}  // namespace

std::string render_markdown(std::string text, const std::filesystem::path& folder,
                            const report::Style& style) {
  return Blocks(folder, style, Look::plain).render(parse_markdown(std::move(text)).get());
}

}  // namespace lab::cli
