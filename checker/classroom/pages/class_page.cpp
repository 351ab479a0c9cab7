#include "classroom/pages/class_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "classroom/pages/html.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t bands = 10;
constexpr std::size_t most_mistakes = 6;

std::string bars(const std::vector<std::pair<std::string, std::size_t>>& counts) {
  std::size_t most = 1;
  for (const auto& [label, count] : counts) most = std::max(most, count);
  std::string table = "<table class=\"bars\">\n";
  for (const auto& [label, count] : counts)
    table += fmt::format(
        "<tr><th scope=\"row\">{}</th>{}<td><div style=\"width: {}%\"></div></td></tr>\n",
        html(label), number_cell(double(count)), 100 * count / most);
  return table + "</table>\n";
}

}  // namespace

void ClassPage::add(const Person& person, const Marks& marks, const std::string& notes,
                    const fs::path& feedback) {
  rows_ += fmt::format(R"(<tr><td><a href="{}">{}</a></td><td>{}</td>)", address_of(feedback),
                       html(person.id), html(person.name));
  for (const Mark& mark : marks.parts) rows_ += number_cell(mark.points);
  rows_ += fmt::format("<td>{}</td></tr>\n", html(notes));
  for (std::size_t i = 0; i < mistakes_.size(); ++i)
    if (const std::string& mistake = marks.parts[i].credit.mistake; !mistake.empty())
      ++mistakes_[i][mistake];
  ++students_;
  if (const auto total = marks.total()) totals_.push_back(*total);
  if (person.sent && !person.sent->unused.empty())
    unused_.push_back(fmt::format("{}: {}", person.id, fmt::join(person.sent->unused, ", ")));
}

std::string ClassPage::spread() const {
  const double most = assignment_.points();
  if (totals_.empty() || most == 0) return "";
  std::vector<double> sorted = totals_;
  std::ranges::sort(sorted);
  std::vector<std::pair<std::string, std::size_t>> counts;
  counts.reserve(bands + 1);
  for (std::size_t band = 0; band < bands; ++band)
    counts.emplace_back(fmt::format("{} to under {}", points_text(most * double(band) / bands),
                                    points_text(most * double(band + 1) / bands)),
                        0);
  counts.emplace_back(points_text(most), 0);
  for (const double total : sorted)
    ++counts[std::min(bands, std::size_t(total * bands / most + 1e-9))].second;
  std::ranges::reverse(counts);
  return fmt::format(
      "<h2>The spread of marks</h2>\n<p>The median is {}, and the mean {}.</p>\n{}",
      points_text(std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2])),
      points_text(std::accumulate(sorted.begin(), sorted.end(), 0.0) / double(sorted.size())),
      bars(counts));
}

std::string ClassPage::commonest_mistakes() const {
  std::string text = "<h2>The commonest mistakes</h2>\n";
  for (std::size_t i = 0; i < mistakes_.size(); ++i) {
    std::vector<std::pair<std::string, std::size_t>> counts(mistakes_[i].begin(),
                                                            mistakes_[i].end());
    std::ranges::stable_sort(counts, std::greater{},
                             [](const auto& count) { return count.second; });
    counts.resize(std::min(counts.size(), most_mistakes));
    const course::Lesson& lesson = assignment_.parts[i].lesson;
    text += fmt::format("<h3>{} {}</h3>\n{}", html(lesson.number), html(lesson.title),
                        counts.empty() ? "<p>None.</p>\n" : bars(counts));
  }
  return text;
}

std::string ClassPage::text(const Ledger& ledger, const std::vector<std::string>& not_graded,
                            const std::vector<std::string>& absent) const {
  std::string body = fmt::format(
      "<p>{} of {} students are graded, out of {} points. {}</p>\n"
      "<p><a href=\"similar.html\">Similar answers</a> · <a "
      "href=\"leaderboard.html\">Leaderboard</a></p>\n",
      totals_.size(), students_, points_text(assignment_.points()), html(clock_text(ledger)));
  body += listing("Not graded", not_graded) + listing("Enrolled, and sent nothing", absent) +
          listing("Files that match nobody", ledger.contents.unmatched);
  body += spread() + commonest_mistakes();
  body += "<h2>Students</h2>\n<table>\n<tr><th>Id</th><th>Name</th>";
  for (const Column& column : columns_of(assignment_))
    body += fmt::format("<th class=\"number\">{}</th>",
                        html(column.part == total_part ? "Total" : column.part));
  body += fmt::format("<th>Notes</th></tr>\n{}</table>\n", rows_);
  return whole_page(assignment_.title, body + listing("Files that answer no lesson", unused_));
}

}  // namespace lab::classroom
