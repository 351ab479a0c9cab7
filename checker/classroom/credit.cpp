#include "classroom/credit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "course/grading/selection.hpp"

namespace lab::classroom {
namespace {

using judge::Row;
using nlohmann::json;

constexpr std::array evasions{"library", "host-sum", "too-fast"};

double sum_of(const Shares& shares) { return std::accumulate(shares.begin(), shares.end(), 0.0); }

bool row_is(const json& verdict, Row::Name row, const char* status) {
  return verdict.at("rows").at(row).at("status") == status;
}

// A fault explains a wrong answer, so it comes first.
std::string main_mistake(const json& verdict) {
  const json& findings = verdict.at("findings");
  for (const json& finding : findings)
    if (finding.at("row") == "faults") return finding.at("title");
  return findings.empty() ? "" : findings[0].at("title");
}

// Code too slow to be worth timing has no figure, or only an estimate where all others were
// measured.
bool has_fair_time(const json& verdict) {
  const json& time = verdict.at("time");
  return !time.is_null() && time.at("estimated") == verdict.at("environment").at("gpu").is_null();
}

double share_for_time(const json& verdict) {
  if (row_is(verdict, Row::time, "passed") && !row_is(verdict, Row::technique, "failed")) return 1;
  if (!has_fair_time(verdict)) return 0;
  const json& time = verdict.at("time");
  return std::min(1.0, time.at("solution_us").get<double>() / time.at("us").get<double>());
}

json groups_in(const json& record) { return record.value("groups", json::array()); }

// Why the simulator could not tell whether a part of the record is right.
json obstacle_in(const json& record) {
  for (const char* key : {"verdict", "rest"})
    if (record.contains(key) && !is_wrong(record.at(key)) &&
        !record.at(key).at("could_not_judge").is_null())
      return record.at(key).at("could_not_judge");
  for (const json& group : groups_in(record))
    if (json obstacle = group.value("could_not_judge", json()); !obstacle.is_null())
      return obstacle;
  return {};
}

std::vector<GroupMark> group_marks(const json& record, const GroupShares& shares) {
  std::vector<GroupMark> marks;
  for (const json& group : groups_in(record)) {
    GroupMark mark{group.at("name"), group.at("hidden"), group.at("passed")};
    mark.share = share_of(shares, mark.name);
    mark.mistake = group.value("mistake", "");
    if (const std::string at = group.value("at", ""); !mark.hidden && !at.empty())
      mark.mistake += ", first seen at " + at;
    if (!mark.hidden) mark.feedback = group.value("feedback", "");
    marks.push_back(std::move(mark));
  }
  return marks;
}

double share_passed(const json& record, const std::vector<GroupMark>& groups, bool is_partial) {
  const bool any_evades =
      evades(record.at("verdict")) || (record.contains("rest") && evades(record.at("rest"))) ||
      std::ranges::any_of(groups_in(record),
                          [](const json& group) { return group.value("evades", false); });
  if (any_evades) return 0;
  if (!is_partial)
    return !is_wrong(record.at("verdict")) && std::ranges::all_of(groups, &GroupMark::passed);
  double passed = 0;
  double all = 0;
  bool does_something = false;  // Code that does nothing is right on an empty input.
  for (const GroupMark& group : groups) {
    all += group.share;
    passed += group.passed ? group.share : 0;
    does_something |= group.passed && group.name != course::group::empty;
  }
  return does_something && all > 0 ? passed / all : 0;
}

const json& timed_verdict(const json& record) {
  return record.at(record.contains("rest") ? "rest" : "verdict");
}

Shares earned_by(const json& record, const Shares& points, double share) {
  Shares earned{share * points[correctness], 0, 0};
  if (const json& verdict = timed_verdict(record); !is_wrong(verdict)) {
    earned[technique] = row_is(verdict, Row::technique, "passed") ? share * points[technique] : 0;
    earned[speed] = share * points[speed] * share_for_time(verdict);
  }
  return earned;
}

// The starter earns nothing, whatever is renamed in it, and a pass earns everything.
void scale_from_starter(Credit& credit, const json& record, const Shares& points,
                        const GroupShares& shares) {
  const json& starter = record.at("starter");
  const double floor =
      sum_of(earned_by(starter, points, share_passed(starter, group_marks(starter, shares), true)));
  const double full = sum_of(points);
  credit.starters = floor;
  if (floor < full - 1e-9)
    credit.points = full * std::max(0.0, sum_of(credit.earned) - floor) / (full - floor);
  else if (record.at("verdict").at("exit_status") != judge::passed)
    credit.points = 0;
}

std::string rows_judged(const json& rest) {
  if (is_wrong(rest))
    return fmt::format("Technique and time earn nothing. Judging them found: {}.",
                       main_mistake(rest));
  std::vector<std::string> rows;
  for (const Row::Name name : {Row::technique, Row::time})
    if (const json& row = rest.at("rows").at(name); row.at("graded") == true)
      rows.push_back(fmt::format("{} {} ({})", Row::names[name],
                                 row.at("status").get<std::string>(),
                                 row.at("summary").get<std::string>()));
  return rows.empty()
             ? ""
             : fmt::format("Judged without the groups that fail: {}.", fmt::join(rows, "; "));
}

std::string as_sentence(std::string title) {
  // A name such as cudaMemcpy keeps its case.
  title += ".";
  const std::string word = title.substr(0, title.find(' '));
  if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz,.-") == std::string::npos)
    title[0] = char(std::toupper(title[0]));
  return title;
}

}  // namespace

bool evades(const json& verdict) {
  return std::ranges::any_of(verdict.at("findings"), [](const json& finding) {
    return std::ranges::count(evasions, finding.at("kind").get<std::string>()) != 0;
  });
}

bool is_wrong(const json& verdict) {
  return row_is(verdict, Row::answers, "failed") || row_is(verdict, Row::faults, "failed") ||
         evades(verdict);
}

bool ran_on(const json& verdict, const std::string& card) {
  const json& environment = verdict.at("environment");
  return environment.at("why_no_gpu") == judge::needs_no_card ||
         environment.at("gpu") == (card.empty() ? json() : json(card));
}

std::string machine_failure(const json& verdict, const std::string& card) {
  const json& obstacle = verdict.at("could_not_judge");
  if (is_wrong(verdict)) return "";
  if (!obstacle.is_null()) return obstacle.at("kind") == "lab" ? obstacle.at("message") : "";
  if (!ran_on(verdict, card)) {
    const json& why = verdict.at("environment").at("why_no_gpu");
    return fmt::format("It was not run on the {}: {}.", card,
                       why.is_null() ? "another card answered" : why.get<std::string>());
  }
  const json& time = verdict.at("rows").at(Row::time);
  if (time.at("graded") == true && time.at("status") == "unchecked")
    return fmt::format("Its time is {}", time.at("summary").get<std::string>());
  return "";
}

std::string machine_failure_in(const json& record, const std::string& card) {
  if (const json obstacle = obstacle_in(record);
      !obstacle.is_null() && obstacle.at("kind") == "lab")
    return obstacle.at("message");
  return machine_failure(timed_verdict(record), card);
}

Credit mark_for(const json& record, const Shares& points, const GroupShares& shares) {
  const json& verdict = record.at("verdict");
  Credit credit{.points = 0, .feedback = record.at("feedback"), .mistake = main_mistake(verdict)};
  if (record.at("untouched")) {
    credit.mistake = "the starter, unchanged";
  } else if (const json obstacle = obstacle_in(record); !obstacle.is_null()) {
    return {.note = obstacle.at("message"), .feedback = credit.feedback};
  } else {
    const bool is_partial = record.contains("starter");
    credit.groups = group_marks(record, shares);
    credit.share_passed = share_passed(record, credit.groups, is_partial);
    credit.earned = earned_by(record, points, credit.share_passed);
    credit.points = sum_of(credit.earned);
    if (is_partial) scale_from_starter(credit, record, points, shares);
    if (record.contains("rest")) credit.rest = rows_judged(record.at("rest"));
    const auto failed = std::ranges::find(credit.groups, false, &GroupMark::passed);
    if (!is_wrong(verdict) && failed != credit.groups.end())
      credit.mistake = failed->mistake + (failed->hidden ? ", in a hidden case" : "");
    else if (!is_wrong(verdict) && has_fair_time(verdict))
      credit.us = verdict.at("time").at("us").get<double>();
    if (!is_partial)
      std::erase_if(credit.groups,
                    [&](const GroupMark& group) { return !group.hidden || is_wrong(verdict); });
  }
  if (!credit.mistake.empty()) credit.note = as_sentence(credit.mistake);
  std::vector<std::string> failing;
  for (const GroupMark& group : credit.groups)
    if (!group.passed) failing.push_back(group.name);
  if (credit.share_passed > 0 && !failing.empty())
    credit.note += fmt::format(" Groups of cases that fail: {}.", fmt::join(failing, "; "));
  return credit;
}

json without_hidden_results(json record) {
  if (!record.contains("groups")) return record;
  for (json& group : record.at("groups"))
    if (group.at("hidden") == true)
      group = {{"name", group.at("name")}, {"hidden", true}, {"passed", true}};
  return record;
}

std::string breakdown(const Credit& credit, const Shares& points) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < points.size(); ++i)
    if (points[i] > 0)
      parts.push_back(fmt::format("{} {} of {}", aspect_names[i], points_text(credit.earned[i]),
                                  points_text(points[i])));
  if (parts.empty()) return "";
  std::string text = fmt::format("Points for {}.", fmt::join(parts, "; "));
  if (credit.share_passed > 0 && credit.share_passed < 1)
    text += fmt::format(
        " The groups of cases that pass are {:.0f}% of all, and each part counts as much.",
        100 * credit.share_passed);
  if (credit.earned[speed] > 0 && credit.earned[speed] < credit.share_passed * points[speed] - 1e-9)
    text += " Short of a pass, time earns the solution's time over yours.";
  if (credit.starters >= 0.005 && sum_of(credit.earned) < sum_of(points) - 0.005)
    text += fmt::format(
        " That makes {}. The starter makes {} by itself, so the mark runs from 0 there to {} for a "
        "pass.",
        points_text(sum_of(credit.earned)), points_text(credit.starters),
        points_text(sum_of(points)));
  return text;
}

double to_hundredths(double points) { return std::round(points * 100) / 100; }

std::string points_text(std::optional<double> points) {
  return points ? fmt::format("{:.10g}", to_hundredths(*points)) : "not graded";
}

}  // namespace lab::classroom
