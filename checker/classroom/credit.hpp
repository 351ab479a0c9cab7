// From the record of one file to its points.
#pragma once

#include <nlohmann/json.hpp>

#include "classroom/assignment.hpp"

namespace lab::classroom {

// The group that an answer fails if it fails the whole check, and no group by itself.
inline constexpr const char* all_together = "all cases in one program";

struct GroupMark {
  std::string name;
  bool hidden = false;
  bool passed = false;
  double share = 1;
  std::string mistake = {};   // Of a hidden group, this gives no size,
  std::string feedback = {};  // and this is empty.
};

struct Credit {
  std::optional<double> points = {};  // Nothing if it is not graded.
  Shares earned = {};                 // Before any penalty.
  std::string note = {};
  std::string feedback = {};
  std::string mistake = {};  // The title of its main finding.
  std::vector<GroupMark> groups = {};
  // With partial credit:
  std::optional<double> starters = {};  // What the starter earns, which the scale begins at.
  double share_passed = 1;
  std::string rest = {};          // Technique and time, where they were judged without some groups.
  std::optional<double> us = {};  // The time of an answer that is right.
};

bool evades(const nlohmann::json& verdict);  // It is not the student's kernel that does the work.
bool is_wrong(const nlohmann::json& verdict);
bool ran_on(const nlohmann::json& verdict, const std::string& card);
// Why the verdict says more of the machine than of the code; empty if it can be marked.
std::string machine_failure(const nlohmann::json& verdict, const std::string& card);
std::string machine_failure_in(const nlohmann::json& record, const std::string& card);  // In any.

Credit mark_for(const nlohmann::json& record, const Shares& points, const GroupShares& shares = {});
nlohmann::json without_hidden_results(nlohmann::json record);  // As if those groups had passed.

std::string breakdown(const Credit& credit, const Shares& points);
std::string points_text(std::optional<double> points);  // "7.5", or "not graded".
double to_hundredths(double points);

}  // namespace lab::classroom
