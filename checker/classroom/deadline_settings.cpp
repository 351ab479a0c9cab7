// The due date, the grace period and the extensions of an assignment file.
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "classroom/settings.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

constexpr double longest_extension_days = 1000;

// In quotes, or as TOML's own date.
std::string time_text_in(const toml::node& node) {
  std::ostringstream text;
  if (const auto* both = node.as_date_time()) text << both->get();
  if (const auto* date = node.as_date()) text << date->get();
  if (const auto* quoted = node.as_string()) text << support::trim(quoted->get());
  return text.str();
}

Seconds extension_in(const toml::node& node, const Deadline& deadline) {
  if (node.is_number())
    return std::llround(number_in(node, "An extension's days", longest_extension_days) * one_day);
  if (const auto duration = duration_in(time_text_in(node))) return *duration;
  const auto until = moment_in(time_text_in(node), deadline.zone);
  if (!until)
    throw BadSetting(node,
                     "An extension is a number of days, a time such as \"36 hours\", or a date "
                     "such as \"2027-02-08 23:59\". An id with a dot or an @ needs quotes.");
  if (!deadline.due) throw BadSetting(node, "An extension to a date needs `due` as well.");
  if (*until < *deadline.due)
    throw BadSetting(node, "That extension ends before the due date, " + deadline.due_text + ".");
  return *until - *deadline.due;
}

void read_due(const toml::node& node, Deadline& deadline) {
  const std::string text = time_text_in(node);
  if (deadline.zone.empty()) deadline.zone = zone_written_in(text);
  deadline.due = moment_in(text, deadline.zone);
  if (!deadline.due)
    throw BadSetting(node,
                     "`due` must be a time that exists, with the year first and a 24-hour clock, "
                     "as in due = \"2027-02-05 23:59\".");
  if (deadline.zone.empty())
    throw BadSetting(node,
                     "`due` needs its time zone. Add a line such as time_zone = "
                     "\"America/New_York\", or end the time with an offset such as -05:00.");
  deadline.due_text = moment_text(*deadline.due, deadline.zone);
}

}  // namespace

Deadline deadline_in(const toml::table& settings) {
  Deadline deadline;
  if (const toml::node* zone = settings.get("time_zone")) {
    deadline.zone = support::trim(zone->value_or(""));
    if (!is_time_zone(deadline.zone))
      throw BadSetting(*zone,
                       fmt::format("This machine knows no time zone \"{}\". Write one such "
                                   "as \"Europe/Berlin\" or \"UTC\", which needs the package "
                                   "tzdata; or end `due` with an offset such as +01:00.",
                                   deadline.zone));
  }
  if (const toml::node* due = settings.get("due")) read_due(*due, deadline);
  if (const toml::node* grace = settings.get("grace")) {
    const auto duration = duration_in(grace->value_or(""));
    if (!duration)
      throw BadSetting(*grace, "`grace` needs its unit, as in grace = \"15 minutes\".");
    deadline.grace = *duration;
  }
  if (const toml::node* penalty = settings.get("late_penalty_per_day"))
    deadline.penalty_per_day =
        number_in(*penalty, "`late_penalty_per_day` is a percentage. It", 100);
  if (const toml::node* extensions = settings.get("extensions"))
    for (const auto& [id, value] : table_in(*extensions, "extensions"))
      deadline.extensions[std::string(support::trim(id.str()))] = extension_in(value, deadline);
  return deadline;
}

}  // namespace lab::classroom
