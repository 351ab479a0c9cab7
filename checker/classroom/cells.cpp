#include "classroom/cells.hpp"

#include <cmath>

#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t largest_table = std::size_t{16} << 20;
constexpr std::size_t longest_cell = 300;  // std::regex recurses once a character.

}  // namespace

std::string table_bytes(const std::filesystem::path& file) {
  support::require_source(file);
  if (file_size(file) > largest_table) throw support::UsageError("It is over 16 MiB.");
  std::string bytes = support::read_file(file).value_or("");
  if (bytes.starts_with("PK\3\4")) throw support::UsageError("It is a workbook. Export it as CSV.");
  return bytes;
}

bool fits(const std::string& cell, const std::regex& pattern) {
  return cell.size() <= longest_cell && std::regex_match(cell, pattern);
}

std::optional<double> figure_in(std::string cell) {
  static const std::regex pattern(R"(\d*[.,]?\d+([eE][+-]0\d)?)");
  if (!fits(cell, pattern)) return std::nullopt;
  std::ranges::replace(cell, ',', '.');
  return std::stod(cell);
}

bool same_points(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::abs(*a - *b) < 0.005 : a == b;
}

std::string plain_id(const std::string& cell) {
  static const std::regex whole(R"(\d+[.,]0{1,2})");
  const std::string id = support::lower(without_guard(cell));
  return fits(id, whole) ? id.substr(0, id.find_first_of(".,")) : id;
}

std::string comparable_id(const std::string& cell) {
  std::string id = plain_id(cell);
  if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos)
    id.erase(0, std::min(id.find_first_not_of('0'), id.size() - 1));
  return id;
}

std::string Sheet::header(std::size_t column) const {
  return support::lower(table.at(header_row, column));
}

std::optional<std::size_t> Sheet::column_headed(
    std::initializer_list<std::string_view> headers) const {
  for (const std::string_view wanted : headers)
    for (std::size_t column = 0; column < columns(); ++column)
      if (header(column) == wanted) return column;
  return std::nullopt;
}

std::vector<std::string> Sheet::cells_below(std::size_t column) const {
  std::vector<std::string> cells;
  for (std::size_t row = header_row + 1; row < table.rows(); ++row)
    if (!table.at(row, column).empty()) cells.push_back(table.at(row, column));
  return cells;
}

}  // namespace lab::classroom
