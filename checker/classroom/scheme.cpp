#include "classroom/scheme.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

namespace lab::classroom {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment::HandPart, name, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deadline, due_text, zone, grace, penalty_per_day, extensions)

json scheme_of(const Assignment& assignment) {
  json parts = json::array();
  for (const Assignment::Part& part : assignment.parts) {
    std::set<int> rows;
    for (const course::Lesson::Suite& suite : part.lesson.suites) rows.insert(suite.row);
    parts.push_back({{"lesson", part.lesson.number},
                     {"title", part.lesson.title},
                     {"rows", rows},
                     {"points", part.points},
                     {"cases", part.cases},
                     {"shares", part.shares}});
  }
  const Deadline& deadline = assignment.deadline;
  return {{"title", assignment.title},
          {"parts", parts},
          {"by_hand", assignment.by_hand},
          {"split", assignment.split},
          {"late_penalty", assignment.late_penalty},
          {"deadline", deadline},
          {"due", deadline.due ? json(*deadline.due) : json()}};
}

Assignment assignment_from(const json& scheme) {
  Assignment assignment;
  scheme.at("title").get_to(assignment.title);
  for (const json& kept : scheme.at("parts")) {
    Assignment::Part& part = assignment.parts.emplace_back();
    kept.at("lesson").get_to(part.lesson.number);
    kept.at("title").get_to(part.lesson.title);
    for (const int row : kept.at("rows")) part.lesson.suites.push_back({{}, judge::Row::Name(row)});
    kept.at("points").get_to(part.points);
    kept.at("cases").get_to(part.cases);
    kept.at("shares").get_to(part.shares);
  }
  scheme.at("by_hand").get_to(assignment.by_hand);
  scheme.at("split").get_to(assignment.split);
  scheme.at("late_penalty").get_to(assignment.late_penalty);
  scheme.at("deadline").get_to(assignment.deadline);
  if (!scheme.at("due").is_null()) assignment.deadline.due = scheme.at("due").get<Seconds>();
  return assignment;
}

std::string to_toml(const Assignment& assignment) {
  toml::table lessons;
  for (const Assignment::Part& part : assignment.parts)
    lessons.insert(part.lesson.number, part.points);
  toml::table split;
  for (std::size_t i = 0; i < aspect_names.size(); ++i)
    split.insert(aspect_names[i], assignment.split[i]);
  toml::table settings{{"title", assignment.title},
                       {"late_penalty", assignment.late_penalty},
                       {"lessons", lessons},
                       {"split", split}};
  toml::table by_hand;
  for (const Assignment::HandPart& part : assignment.by_hand)
    by_hand.insert(part.name, part.points);
  if (!by_hand.empty()) settings.insert("by_hand", by_hand);
  // In UTC, since a student's machine may know no time zones.
  if (assignment.deadline.due) settings.insert("due", utc_text(*assignment.deadline.due));
  std::ostringstream text;
  text << settings << '\n';
  return text.str();
}

std::string lateness_rule(const Assignment& assignment) {
  const Deadline& deadline = assignment.deadline;
  std::string rule = deadline.due ? fmt::format("It is due on {}. ", deadline.due_text) : "";
  if (assignment.penalises()) rule += "Late work loses ";
  if (assignment.late_penalty > 0)
    rule += fmt::format("{:g}%{}", assignment.late_penalty,
                        deadline.penalty_per_day > 0 ? ", and " : ". ");
  if (deadline.penalty_per_day > 0)
    rule += fmt::format("{:g}% for each day or part of one. ", deadline.penalty_per_day);
  if (assignment.penalises() && deadline.grace > 0)
    rule += fmt::format("Up to {} late is on time. ", duration_text(deadline.grace));
  return rule.substr(0, rule.find_last_not_of(' ') + 1);
}

}  // namespace lab::classroom
