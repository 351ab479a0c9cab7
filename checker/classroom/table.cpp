#include "classroom/table.hpp"

#include <fmt/format.h>

#include <map>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

std::string in_quotes(const std::string& text) {
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

// The commonest outside quotes, not counting a comma between digits.
char separator_of(const std::string& text) {
  if (text.starts_with("sep=") && text.size() > 4) return text[4];
  std::map<char, std::size_t> counts{{',', 0}, {';', 0}, {'\t', 0}};
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted ^= text[i] == '"';
    const bool is_decimal = text[i] == ',' && i > 0 &&
                            std::isdigit(static_cast<unsigned char>(text[i - 1])) &&
                            std::isdigit(static_cast<unsigned char>(text[i + 1]));
    if (!quoted && !is_decimal && counts.contains(text[i])) ++counts[text[i]];
  }
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

}  // namespace

Table::Table(std::string bytes) : text_(std::move(bytes)) {
  if (text_.starts_with("\xFF\xFE")) utf16_ = "UTF-16LE";
  if (text_.starts_with("\xFE\xFF")) utf16_ = "UTF-16BE";
  if (utf16_) text_ = support::convert(text_, utf16_, "UTF-8").value_or("");
  if (text_.starts_with("\xEF\xBB\xBF")) mark_ = text_.substr(0, 3);
  text_.erase(0, mark_.size());
  separator_ = separator_of(text_);
  parse();
}

void Table::parse() {
  const std::string stops{separator_, '\r', '\n'};
  for (std::size_t at = 0; at < text_.size();) {
    std::vector<Cell>& row = cells_.emplace_back();
    for (bool more = true; more;) {
      const std::size_t start = at;
      std::string value;
      if (const std::size_t first = text_.find_first_not_of(' ', at);
          first != std::string::npos && text_[first] == '"')
        at = first;
      while (text_[at] == '"') {
        const std::size_t close = text_.find('"', at + 1);
        if (close == std::string::npos)
          throw support::UsageError(
              fmt::format("A quote in row {} is never closed.", cells_.size()));
        value += text_.substr(at + 1, close - at - 1) + (text_[close + 1] == '"' ? "\"" : "");
        at = close + 1;
      }
      const std::size_t end = std::min(text_.find_first_of(stops, at), text_.size());
      row.push_back({text_.substr(start, end - start), value + text_.substr(at, end - at)});
      more = text_[end] == separator_;
      at = end + more;
    }
    line_ends_.push_back(text_.substr(at, text_.compare(at, 2, "\r\n") == 0 ? 2 : 1));
    at += line_ends_.back().size();
  }
}

std::string Table::at(std::size_t row, std::size_t column) const {
  return std::string(column < columns(row) ? support::trim(cells_[row][column].value) : "");
}

void Table::set(std::size_t row, std::size_t column, const std::string& value) {
  cells_[row].resize(std::max(columns(row), column + 1));
  Cell& cell = cells_[row][column];
  const bool quote = cell.raw.starts_with('"') ||
                     value.find_first_of(std::string("\"\r\n") + separator_) != std::string::npos;
  cell = {quote ? in_quotes(value) : value, value};
}

void Table::remove_column(std::size_t column, std::size_t from_row) {
  for (std::size_t row = from_row; row < rows(); ++row)
    if (column < columns(row) && columns(row) > 1)
      cells_[row].erase(cells_[row].begin() + std::ptrdiff_t(column));
}

std::string Table::bytes() const {
  std::string text = mark_;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t column = 0; column < columns(row); ++column)
      text += std::string(column == 0 ? 0 : 1, separator_) + cells_[row][column].raw;
    text += line_ends_[row];
  }
  return utf16_ ? support::convert(text, "UTF-8", utf16_).value_or("") : text;
}

std::string csv_text(std::string text) {
  if (support::trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0)
    text.insert(0, "'");
  return text.find_first_of(",;\"\t\r\n") == std::string::npos ? text : in_quotes(text);
}

std::string without_guard(const std::string& cell) { return cell.substr(cell.starts_with('\'')); }

}  // namespace lab::classroom
