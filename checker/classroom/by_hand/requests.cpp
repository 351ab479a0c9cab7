#include "classroom/by_hand/requests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/by_hand/edits.hpp"
#include "classroom/cells.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t longest_text = 10'000;

Column column_for(const Assignment& assignment, const std::string& typed) {
  if (const auto column = column_named(assignment, typed)) return *column;
  std::vector<std::string> parts;
  for (const Column& column : columns_of(assignment)) parts.push_back(column.part);
  throw support::UsageError(
      fmt::format("{} Its parts are {}.",
                  typed.empty() ? "Say which part of the assignment."
                                : fmt::format("The assignment has no part \"{}\".", typed),
                  fmt::join(parts, ", ")));
}

std::string words_in(const std::string& typed) {
  if (typed.size() > longest_text)
    throw support::UsageError("A reason or a comment is at most 10,000 bytes.");
  if (!support::is_utf8(typed))
    throw support::UsageError("The text is not UTF-8. Save the file as CSV UTF-8.");
  return std::string(support::trim(support::normalise_source(typed)));
}

double points_in(const HandRequest& request, const Column& column) {
  static const std::regex thousands(R"([1-9]\d{0,2}[.,]\d{3})");
  const std::optional<double> points = figure_in(request.points);
  if (!points)
    throw support::UsageError(fmt::format("\"{}\" is no mark. Give a number from 0 to {}.",
                                          request.points, points_text(column.most)));
  if (fits(request.points, thousands) && *points * 1000 <= column.most)
    throw support::UsageError(fmt::format(
        "\"{}\" may be thousands or a fraction. Give no separator, and at most two decimals.",
        request.points));
  if (*points > column.most + 0.005 && !request.extra_credit)
    throw support::UsageError(
        fmt::format("{} is out of {}, and {} is more. If you mean it, add --extra-credit.",
                    column.heading, points_text(column.most), request.points));
  return *points;
}

HandEntry withdrawal_for(const Person& person, const Column& column, const Journal& journal,
                         const std::string& why) {
  const HandEntry* standing = person.entry(journal, HandEntry::mark, column.part);
  // The command may have been killed before it could write the results.
  if (!standing) standing = person.entry(journal, HandEntry::withdrawal, column.part);
  if (!standing)
    throw support::UsageError(
        fmt::format("{} ({}) has no mark by hand for {}.", person.name, person.id, column.heading));
  if (person.in_team() && standing->key != person.keys[0])
    throw support::UsageError(
        fmt::format("That mark is the whole group's. To withdraw it, give \"{}\" as the id.",
                    person.enrolled->group));
  return {HandEntry::withdrawal, standing->key, column.part, 0, why};
}

}  // namespace

std::vector<HandEntry> entries_for(const HandRequest& request, const Assignment& assignment,
                                   const People& people, const Journal& journal) {
  const Person person = people.named(request.id);
  const bool is_comment = request.comment && request.points.empty() && !request.withdraw;
  const Column column =
      column_for(assignment, is_comment && request.part.empty() ? total_part : request.part);
  const std::string why = words_in(request.why);
  std::vector<HandEntry> entries;
  if (request.withdraw) {
    entries.push_back(withdrawal_for(person, column, journal, why));
  } else if (!is_comment) {
    if (request.points.empty())
      throw support::UsageError("Give the points, or --withdraw, or --comment TEXT.");
    entries.push_back(mark_by_hand(person, column.part, points_in(request, column), why));
    entries.back().is_final = !assignment.hand_part(column.part);
    if (entries.back().is_final && why.empty())
      throw support::UsageError(
          "A mark in place of the lab's needs its reason, which the student sees. Add --why TEXT.");
  }
  if (request.comment)
    entries.push_back(
        {HandEntry::comment, person.keys[0], column.part, 0, words_in(*request.comment)});
  return entries;
}

}  // namespace lab::classroom
