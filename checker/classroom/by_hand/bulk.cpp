// A CSV file of marks: a column for each part, or else a row for each mark.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/by_hand/requests.hpp"
#include "classroom/cells.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t most_complaints = 20;

class BulkReader {
 public:
  BulkReader(const fs::path& file, const HandRequest& common, const Assignment& assignment,
             const People& people, const Journal& journal)
      : sheet_{Table(table_bytes(file))},
        common_(common),
        assignment_(assignment),
        people_(people),
        journal_(journal) {
    const auto ids = [&] { return sheet_.column_headed({"id", "student id", "identifier"}); };
    if (!sheet_.find_header([&] { return ids() && sheet_.columns() > 1; }))
      throw support::UsageError(
          "It needs a header with a column \"id\". Rows are joined on ids, never on names.");
    id_ = ids();
    part_ = sheet_.column_headed({"part", "lesson"});
    points_ = sheet_.column_headed({"points", "mark", "grade", "score"});
    why_ = sheet_.column_headed({"why", "reason"});
    comment_ = sheet_.column_headed({"comment", "comments", "feedback"});
    late_ = sheet_.column_headed({"days late", "days_late", "submitted"});
    find_other_columns();
  }

  Bulk read() {
    std::vector<std::string> complaints;
    for (std::size_t row = sheet_.header_row + 1; row < sheet_.table.rows(); ++row) try {
        read_row(row);
      } catch (const support::UsageError& error) {
        complaints.push_back(fmt::format("Row {}: {}", row + 1, error.what()));
        if (complaints.size() == most_complaints) break;
      }
    if (!complaints.empty())
      throw support::UsageError(fmt::format("\n  {}", fmt::join(complaints, "\n  ")));
    for (const auto& [place, entry] : entries_) bulk_.entries.push_back(entry);
    return bulk_;
  }

 private:
  void find_other_columns() {
    std::set<std::string> seen;
    for (std::size_t column = 0; column < sheet_.columns(); ++column) {
      const std::string header = sheet_.header(column);
      const std::optional<Column> part = column_named(assignment_, header);
      if (!header.empty() && !seen.insert(part ? part->part : header).second)
        throw support::UsageError(fmt::format("Two columns are for \"{}\".", header));
      if (part)
        by_part_[column] = part->part;
      else if (header != "name" && !sheet_.cells_below(column).empty() &&
               std::ranges::count(std::array{id_, part_, points_, why_, comment_, late_}, column) ==
                   0)
        bulk_.unread_columns.push_back(sheet_.table.at(sheet_.header_row, column));
    }
    if (points_ && by_part_.contains(*points_)) points_.reset();
    if (by_part_.empty() && !points_ && !comment_ && !late_) {
      std::vector<std::string> headings;
      for (const Column& column : columns_of(assignment_)) headings.push_back(column.heading);
      throw support::UsageError(
          fmt::format("No column holds marks. Name one for a part ({}), or give \"part\" and "
                      "\"points\", \"comment\" or \"days late\".",
                      fmt::join(headings, ", ")));
    }
  }

  std::string at(std::size_t row, std::optional<std::size_t> column) const {
    return without_guard(sheet_.at(row, column));
  }

  // A decimal comma without quotes, or a comma in a comment, moves every cell after it.
  void require_width(std::size_t row) const {
    for (std::size_t column = 0; column < sheet_.table.columns(row); ++column)
      if (column >= sheet_.columns() && !at(row, column).empty())
        throw support::UsageError(fmt::format(
            "It has more cells than the header. Put quotes round any cell that holds a \"{}\".",
            sheet_.table.separator()));
  }

  void read_row(std::size_t row) {
    if (support::lower(at(row, id_)) == sheet_.header(id_.value_or(0)))
      return;  // The header again.
    require_width(row);
    HandRequest request = common_;
    request.id = at(row, id_);
    if (support::lower(request.id).starts_with("participant "))
      request.id.erase(0, request.id.find(' ') + 1);
    if (!at(row, why_).empty()) request.why = at(row, why_);
    for (const auto& [column, part] : by_part_) {
      request.part = part;
      request.points = at(row, column);
      if (!request.points.empty()) add(request);
    }
    request.part = at(row, part_);
    request.points = at(row, points_);
    if (!at(row, comment_).empty()) request.comment = at(row, comment_);
    if (!request.points.empty() || request.comment) add(request);
    if (!at(row, late_).empty()) add_lateness(people_.named(request.id), at(row, late_));
  }

  void add(const HandRequest& request) {
    for (const HandEntry& entry : entries_for(request, assignment_, people_, journal_)) {
      const HandEntry& first =
          entries_.try_emplace({entry.key, entry.part, entry.kind}, entry).first->second;
      if (first.points != entry.points || first.text != entry.text)
        throw support::UsageError(
            fmt::format("An earlier row gives {} another {} for {}.", request.id,
                        entry.kind == HandEntry::mark ? "mark or reason" : "comment", entry.part));
    }
  }

  void add_lateness(const Person& person, const std::string& how_late) {
    if (!person.sent)
      throw support::UsageError(fmt::format("{} sent nothing, so cannot be late.", person.id));
    Student tried = *person.sent;
    rule_late(tried, how_late, assignment_.deadline);
    if (bulk_.how_late.try_emplace(tried.id, how_late).first->second != how_late)
      throw support::UsageError(
          fmt::format("An earlier row gives another time for what {} sent.", person.id));
  }

  Sheet sheet_;
  const HandRequest& common_;
  const Assignment& assignment_;
  const People& people_;
  const Journal& journal_;
  std::optional<std::size_t> id_, part_, points_, why_, comment_, late_;
  std::map<std::size_t, std::string> by_part_;
  std::map<std::tuple<std::string, std::string, HandEntry::Kind>, HandEntry> entries_;
  Bulk bulk_;
};

}  // namespace

Bulk read_bulk(const fs::path& file, const HandRequest& common, const Assignment& assignment,
               const People& people, const Journal& journal) try {
  return BulkReader(file, common, assignment, people, journal).read();
} catch (const support::UsageError& error) {
  throw support::UsageError(
      fmt::format("Nothing is taken from {}. {}", support::shown_path(file), error.what()));
}

}  // namespace lab::classroom
