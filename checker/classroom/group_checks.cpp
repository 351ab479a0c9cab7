#include "classroom/group_checks.hpp"

#include <fmt/format.h>

#include "classroom/credit.hpp"
#include "course/grading/lesson_cases.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

using nlohmann::json;

class GroupChecker {
 public:
  GroupChecker(const course::Lesson& lesson, course::CheckOptions options)
      : lesson_(lesson), options_(std::move(options)) {}

  judge::Verdict check(const course::Selection& selection) const {
    course::CheckOptions options = options_;
    options.selection = &selection;
    judge::Verdict verdict = course::check(lesson_, options);
    support::pass_on_interrupt();
    return verdict;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    check({.names = &found});
    return found;
  }

  json outcome(const std::string& name, bool hidden, const course::Selection& selection) const {
    const judge::Verdict verdict = check(selection);
    const json whole = json::parse(report::to_json(verdict));
    json group{{"name", name},
               {"hidden", hidden},
               {"passed", verdict.exit_status() == judge::passed},
               {"evades", evades(whole)},
               {"remarks", verdict.remarks},
               {"could_not_judge", verdict.failed() ? json() : whole.at("could_not_judge")}};
    // A fault explains a wrong answer, so it comes last, and stands.
    for (const judge::Row::Name row : {judge::Row::answers, judge::Row::faults}) {
      if (verdict.rows[row].findings.empty()) continue;
      const protocol::Finding& first = verdict.rows[row].findings[0];
      // Such a finding has its case's title, which may say what the case tries.
      group["mistake"] = hidden && first.kind == "check" ? "a failed check" : first.title;
      group["at"] =
          first.shape.empty() && first.size ? "n = " + support::grouped(*first.size) : first.shape;
      group["feedback"] = report::to_text(first, {});
    }
    return group;
  }

 private:
  const course::Lesson& lesson_;
  course::CheckOptions options_;
};

json untried(const std::string& name, bool hidden, bool passed) {
  return {{"name", name}, {"hidden", hidden}, {"passed", passed}};
}

}  // namespace

void load_hidden_cases(const Cases& cases, const course::Lesson& lesson) {
  for (const HiddenGroup& group : cases.hidden)
    if (!group.cases.empty()) course::load_cases_in(group.cases, lesson);
}

void check_groups(const course::Lesson& lesson, const course::CheckOptions& options,
                  const Ticket& ticket, bool compiles, json& result) {
  const GroupChecker checker(lesson, options);
  const bool is_right = !is_wrong(result.at("verdict"));
  const bool tries_each = ticket.groups.empty();
  const std::vector<std::string> names = tries_each ? checker.names() : ticket.groups;
  const std::set<std::string> all(names.begin(), names.end());

  const bool tries = compiles && ticket.cases.partial_credit && (tries_each || !is_right);
  json groups = json::array();
  std::set<std::string> failed;
  // A case that is written by hand may need what the ones before it have done. So it runs after
  // them, and once one has failed, nothing that would follow it is run.
  course::Selection in_order{.left_out = all};
  bool is_cut_short = false;
  for (const std::string& name : names) {
    const bool stands_alone = course::group::is_of_description(name);
    course::Selection alone{.left_out = all};
    course::Selection& selection = stands_alone ? alone : in_order;
    selection.left_out.erase(name);
    groups.push_back(tries && (stands_alone || !is_cut_short)
                         ? checker.outcome(name, false, selection)
                         : untried(name, false, is_right));
    if (groups.back().at("passed") == true) continue;
    if (!stands_alone && is_cut_short && tries) groups.back()["mistake"] = "not reached";
    failed.insert(name);
    is_cut_short |= !stands_alone;
  }
  if (!is_right && failed.empty()) {
    groups.push_back(untried(all_together, false, false));
    // No two groups can be trusted together, so technique and time follow one alone.
    if (all.contains(course::group::ragged))
      std::ranges::copy_if(names, std::inserter(failed, failed.end()), [](const std::string& name) {
        return name != course::group::ragged && course::group::is_of_description(name);
      });
  }
  if (tries && !is_cut_short && !failed.empty() && failed != all)
    result["rest"] =
        json::parse(report::to_json(checker.check({.left_out = failed, .answers_only = false})));

  for (const HiddenGroup& hidden : ticket.cases.hidden)
    groups.push_back(
        compiles && (is_right || ticket.cases.partial_credit)
            ? checker.outcome(hidden.name, true,
                              {.left_out = hidden.cases.empty() ? all : std::set<std::string>{},
                               .sizes = hidden.sizes,
                               .cases = hidden.cases})
            : untried(hidden.name, true, false));
  result["groups"] = groups;
}

}  // namespace lab::classroom
