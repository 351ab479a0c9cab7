#include "classroom/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/credit.hpp"
#include "classroom/group_checks.hpp"
#include "classroom/own_headers.hpp"
#include "support/files.hpp"

namespace lab::classroom {
namespace {

using nlohmann::json;

void require_pass(const json& group, const course::Lesson& lesson) {
  std::string trouble;
  if (const json obstacle = group.value("could_not_judge", json()); !obstacle.is_null())
    trouble = obstacle.at("message");
  else if (group.at("passed") == false)
    trouble = fmt::format("The solution fails it, at {}.\n{}", group.value("at", "some case"),
                          group.value("feedback", ""));
  for (const std::string remark : group.value("remarks", json::array()))
    if (group.at("hidden") == true && remark.find("is not checked") != std::string::npos)
      trouble = remark;
  if (!trouble.empty())
    throw support::CannotJudge(fmt::format("Lesson {}'s group \"{}\" cannot be used. {}",
                                           lesson.number, group.at("name").get<std::string>(),
                                           trouble));
}

// All that mark_for() reads.
json for_marking(const json& result) {
  json kept = json::object();
  for (const char* key : {"verdict", "rest", "groups"})
    if (result.contains(key)) kept[key] = result.at(key);
  for (const char* key : {"verdict", "rest"})
    if (kept.contains(key))
      for (const char* bulk : {"launches", "profile", "notes", "output"}) kept[key].erase(bulk);
  return kept;
}

}  // namespace

Ticket for_known_answer(Ticket ticket, const course::Lesson& lesson) {
  ticket.file = lesson.has_solution() ? lesson.solution() : lesson.starter();
  const fs::path folder = fs::weakly_canonical(ticket.file.parent_path());
  const std::vector<support::SourceFile> files = toolchain::with_headers(ticket.file);
  for (const support::SourceFile& header : std::span(files).subspan(1))
    if (const fs::path name = header.path.lexically_relative(folder); stays_in_course(name))
      ticket.headers[name] = header.path;
  return ticket;
}

json calibrate(Ticket ticket, json known) {
  const course::Lesson lesson = course::load_lesson(ticket.lesson);
  // Here, so that the compiler's complaint is shown whole.
  load_hidden_cases(ticket.cases, lesson);
  if (known.is_null() || ticket.cases.any()) known = examine(for_known_answer(ticket, lesson));
  for (const json& group : known.value("groups", json::array())) {
    if (lesson.has_solution()) require_pass(group, lesson);
    if (group.at("hidden") == false && group.at("name") != all_together)
      ticket.groups.push_back(group.at("name"));
  }
  const bool is_described = std::ranges::count(ticket.groups, course::group::values) != 0;
  for (const HiddenGroup& group : ticket.cases.hidden)
    if (!group.sizes.empty() && !is_described)
      throw support::UsageError(fmt::format(
          "Lesson {} has no sizes to choose, so its hidden group \"{}\" would try nothing. Give a "
          "file of cases.",
          lesson.number, group.name));

  ticket.file = lesson.starter();
  if (!ticket.cases.partial_credit) ticket.cases = {};
  const json starter = lesson.has_solution() ? examine(ticket) : known;
  return {{"groups", ticket.groups},
          {"starter", for_marking(starter)},
          {"starter_ptx", starter.at("ptx")},
          {"solution_ptx", lesson.has_solution() ? known.at("ptx") : json("")}};
}

json calibrate_here(const Assignment::Part& part) {
  const support::TemporaryFolder reference;
  if (!part.lesson.reference) course::seal(part.lesson, reference.path(), false);
  Ticket ticket{
      part.lesson.folder, part.lesson.reference.value_or(reference.path()), {}, 1, {Sandbox::none}};
  ticket.cases = part.cases;
  json calibration = calibrate(ticket);
  require_groups(part, calibration);
  return calibration;
}

void require_groups(const Assignment::Part& part, const json& calibration) {
  const auto refuse = [&](const std::string& why) {
    throw support::UsageError(fmt::format("Lesson {} {}.", part.lesson.number, why));
  };
  std::vector<std::string> names = calibration.at("groups");
  for (const HiddenGroup& group : part.cases.hidden) {
    if (std::ranges::count(names, group.name) != 0)
      refuse(
          fmt::format("has a group \"{}\" already. Give the hidden one another name", group.name));
    names.push_back(group.name);
  }
  for (const auto& [name, share] : part.shares)
    if (std::ranges::count(names, name) == 0)
      refuse(fmt::format("has no group \"{}\". Its groups are \"{}\"", name,
                         fmt::join(names, "\", \"")));
  if (!names.empty() && part.shares.size() == names.size() &&
      std::ranges::all_of(part.shares, [](const auto& entry) { return entry.second == 0; }))
    refuse("needs a group whose share is above 0");
}

}  // namespace lab::classroom
