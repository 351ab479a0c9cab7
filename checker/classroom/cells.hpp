// What a table's cells mean, however a spreadsheet has saved them.
#pragma once

#include <filesystem>
#include <optional>
#include <regex>

#include "classroom/table.hpp"

namespace lab::classroom {

// Throws UsageError, which does not name the file, if it is no CSV file or is over 16 MiB.
std::string table_bytes(const std::filesystem::path& file);

bool fits(const std::string& cell, const std::regex& pattern);
std::optional<double> figure_in(std::string cell);  // "7.5", "7,5" or "7.5E+00"
bool same_points(std::optional<double> a, std::optional<double> b);
std::string plain_id(const std::string& cell);       // In lower case, and "12" for "12.0".
std::string comparable_id(const std::string& cell);  // And "12" for "012".

// A table below its header, which a title may precede.
struct Sheet {
  Table table;
  std::size_t header_row = 0;

  std::size_t columns() const { return table.columns(header_row); }
  std::string header(std::size_t column) const;  // In lower case.
  std::optional<std::size_t> column_headed(std::initializer_list<std::string_view> headers) const;
  std::vector<std::string> cells_below(std::size_t column) const;  // Those that are not empty.
  std::string at(std::size_t row, std::optional<std::size_t> column) const {
    return column ? table.at(row, *column) : "";
  }

  // Moves to the first row for which `is_header` holds, if there is one.
  template <class IsHeader>
  bool find_header(IsHeader is_header) {
    constexpr std::size_t most_title_rows = 100;
    for (header_row = 0; header_row < std::min(table.rows(), most_title_rows); ++header_row)
      if (is_header()) return true;
    return false;
  }
};

}  // namespace lab::classroom
