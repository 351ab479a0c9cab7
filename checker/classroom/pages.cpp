#include "classroom/pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "report/layout.hpp"

namespace lab::classroom {
namespace {

constexpr std::size_t bands = 10;
constexpr std::size_t most_mistakes = 6;

constexpr const char* style = R"(
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2rem; }
table { border-collapse: collapse; }
th, td { padding: .2rem 1.2rem .2rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #8884; }
th, .number { white-space: nowrap; }
td:last-child { overflow-wrap: anywhere; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bars th { font-weight: normal; }
.bars td:last-child { width: 24rem; }
.bars div { height: 1rem; margin-top: .25rem; background: #3b7dd8; print-color-adjust: exact; }
pre { font-size: 14px; padding: 1rem; overflow-x: auto; background: #8882; border-radius: 6px; }
)";

std::string html(std::string_view text) {
  std::string safe;
  for (const char c : report::printable(text))
    safe += std::string_view("&<>\"'").find(c) == std::string_view::npos
                ? std::string(1, c)
                : fmt::format("&#{};", int{c});
  return safe;
}

std::string address_of(const fs::path& file) {
  std::string address;
  for (const unsigned char c : file.string())
    address += std::isalnum(c) || c == '/' || c == '.' ? std::string(1, char(c))
                                                       : fmt::format("%{:02X}", c);
  return address;
}

std::string whole_page(const std::string& title, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     html(title), style, body);
}

std::string number_cell(std::optional<double> points) {
  return fmt::format(R"(<td class="number">{}</td>)", points_text(points));
}

std::string out_of(std::optional<double> points, double most) {
  return points ? fmt::format("{} of {}", points_text(points), points_text(most))
                : points_text(points);
}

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

std::string listing(const char* heading, const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += fmt::format("<li>{}</li>\n", html(item));
  return items.empty() ? "" : fmt::format("<h2>{}</h2>\n<ul>\n{}</ul>\n", heading, list);
}

std::string lesson_section(const Assignment& assignment, const Assignment::Part& part,
                           const Student& student, const Mark& mark) {
  std::string text = fmt::format("<h2>Lesson {}: {}</h2>\n", html(part.lesson.number),
                                 out_of(mark.points, part.points));
  if (mark.points && !mark.feedback.empty())
    text += fmt::format("<p>{}</p>\n", breakdown(mark, assignment.points_for(part)));
  if (!mark.note.empty()) text += fmt::format("<p>{}</p>\n", html(mark.note));
  if (mark.feedback.empty()) return text;
  const Work& work = student.work.at(part.lesson.number);
  return text +
         fmt::format("<pre>{}</pre>\n<p><small>Graded from {}, with SHA-256 {}</small></p>\n",
                     html(mark.feedback), html(work.sent_as), html(work.sha256));
}

}  // namespace

std::string feedback_page(const Assignment& assignment, const Student& student,
                          const Marks& marks) {
  std::string body =
      fmt::format("<p>Total: <strong>{}</strong></p>\n", out_of(marks.total, assignment.points()));
  if (student.is_late() && assignment.late_penalty > 0)
    body += fmt::format("<p>It came late, so {}% is taken from each lesson.</p>\n",
                        assignment.late_penalty);
  for (std::size_t i = 0; i < marks.lessons.size(); ++i)
    body += lesson_section(assignment, assignment.parts[i], student, marks.lessons[i]);
  body += listing("Files that were refused", student.notes) +
          listing("Files that were not used", student.unused);
  return whole_page(fmt::format("{}: {}", assignment.title, student.name), body);
}

void ClassPage::add(const Student& student, const Marks& marks, const fs::path& feedback) {
  rows_ += fmt::format(R"(<tr><td><a href="{}">{}</a></td><td>{}</td>)", address_of(feedback),
                       html(student.id), html(student.name));
  for (std::size_t i = 0; i < marks.lessons.size(); ++i) {
    rows_ += number_cell(marks.lessons[i].points);
    if (!marks.lessons[i].mistake.empty()) ++mistakes_[i][marks.lessons[i].mistake];
  }
  rows_ += fmt::format("{}<td>{}</td></tr>\n", number_cell(marks.total), html(marks.notes));
  if (marks.total)
    totals_.push_back(*marks.total);
  else
    not_graded_.push_back(fmt::format("{}: {}", student.id, marks.notes));
  if (!student.unused.empty())
    unused_.push_back(fmt::format("{}: {}", student.id, fmt::join(student.unused, ", ")));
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

std::string ClassPage::text(const Ledger& ledger) const {
  std::string body = fmt::format("<p>{} of {} students are graded, out of {} points. {}</p>\n",
                                 totals_.size(), ledger.contents.students.size(),
                                 points_text(assignment_.points()), html(clock_text(ledger)));
  body += listing("Not graded", not_graded_) +
          listing("Files that match nobody", ledger.contents.unmatched);
  body += spread() + commonest_mistakes();
  body += "<h2>Students</h2>\n<table>\n<tr><th>Id</th><th>Name</th>";
  for (const Assignment::Part& part : assignment_.parts)
    body += fmt::format("<th class=\"number\">{}</th>", html(part.lesson.number));
  body += fmt::format("<th class=\"number\">Total</th><th>Notes</th></tr>\n{}</table>\n", rows_);
  return whole_page(assignment_.title, body + listing("Files that answer no lesson", unused_));
}

}  // namespace lab::classroom
