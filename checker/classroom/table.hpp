// A CSV file as some spreadsheet saved it, in which cells can change and no other byte does.
#pragma once

#include <string>
#include <vector>

namespace lab::classroom {

class Table {
 public:
  explicit Table(std::string bytes);  // Throws UsageError if a quote is left open.

  std::size_t rows() const { return cells_.size(); }
  std::size_t columns(std::size_t row) const { return cells_[row].size(); }
  std::string at(std::size_t row, std::size_t column) const;  // Trimmed; empty past the row's end.
  char separator() const { return separator_; }

  void set(std::size_t row, std::size_t column, const std::string& value);
  void remove_column(std::size_t column, std::size_t from_row);
  std::string bytes() const;

 private:
  struct Cell {
    std::string raw;
    std::string value;
  };
  void parse();

  std::string text_;
  std::string mark_;  // Of byte order.
  const char* utf16_ = nullptr;
  char separator_ = ',';
  std::vector<std::vector<Cell>> cells_;
  std::vector<std::string> line_ends_;
};

// A spreadsheet takes it for text, never for a formula.
std::string csv_text(std::string text);
std::string without_guard(const std::string& cell);  // Less the ' that makes it so.

}  // namespace lab::classroom
