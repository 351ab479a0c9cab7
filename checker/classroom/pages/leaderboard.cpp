#include "classroom/pages/leaderboard.hpp"

#include <fmt/format.h>

#include <random>

#include "classroom/pages/html.hpp"

namespace lab::classroom {
namespace {

constexpr std::array colours{"Amber",  "Azure",  "Bronze", "Cobalt", "Coral", "Crimson",
                             "Golden", "Indigo", "Jade",   "Lilac",  "Olive", "Russet",
                             "Silver", "Slate",  "Teal",   "Violet"};
constexpr std::array animals{"Badger",  "Crane", "Falcon", "Gecko", "Heron", "Ibis",
                             "Kestrel", "Lynx",  "Marten", "Newt",  "Otter", "Puffin",
                             "Raven",   "Stoat", "Tern",   "Wren"};

}  // namespace

void draw_aliases(Class& contents) {
  std::set<std::string> taken;
  for (const auto& [id, alias] : contents.aliases) taken.insert(alias);
  std::random_device random;
  for (const auto& [id, student] : contents.students)
    while (!contents.aliases.contains(id)) {
      const std::string alias = fmt::format(
          "{} {} {}", colours[random() % colours.size()], animals[random() % animals.size()],
          10 + random() % std::max<std::size_t>(90, contents.students.size()));
      if (taken.insert(alias).second) contents.aliases[id] = alias;
    }
}

void Leaderboard::add(const std::string& alias, const Marks& marks) {
  for (std::size_t i = 0; i < times_.size(); ++i)
    if (const std::optional<double> us = marks.parts[i].credit.us)
      times_[i].emplace(std::round(*us * 10) / 10, alias);
}

std::string Leaderboard::text(const Ledger& ledger) const {
  std::string body;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    const course::Lesson& lesson = assignment_.parts[i].lesson;
    if (!lesson.grades(judge::Row::time)) continue;
    std::string rows;
    std::size_t place = 0;
    std::size_t count = 0;
    double last = -1;
    for (const auto& [us, alias] : times_[i]) {
      ++count;
      if (std::exchange(last, us) != us) place = count;
      rows += fmt::format(
          "<tr><td class=\"number\">{}</td><td>{}</td><td class=\"number\">{:.1f}</td></tr>\n",
          place, html(alias), us);
    }
    body += fmt::format("<h2>{} {}</h2>\n", html(lesson.number), html(lesson.title));
    body += rows.empty() ? paragraph("No right answer has a time.")
                         : fmt::format(
                               "<table>\n<tr><th>Place</th><th>Alias</th><th "
                               "class=\"number\">µs</th></tr>\n{}</table>\n",
                               rows);
  }
  const std::string opening = body.empty() ? "No lesson of this assignment is timed."
                                           : clock_text(ledger) +
                                                 " Only right answers are ranked. If you have one, "
                                                 "your feedback page has your alias.";
  return whole_page(assignment_.title + ": leaderboard", paragraph(opening) + body);
}

}  // namespace lab::classroom
