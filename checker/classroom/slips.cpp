// Settings that are allowed, and probably not what was meant.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "classroom/settings.hpp"

namespace lab::classroom {
namespace {

using Questions = std::multimap<unsigned, std::string>;

void ask(Questions& questions, const toml::node* about, std::string question) {
  if (about) questions.emplace(about->source().begin.line, std::move(question));
}

void ask_about_lateness(const toml::table& settings, const Assignment& assignment,
                        Questions& questions) {
  for (const char* name : {"late_penalty", "late_penalty_per_day"})
    if (const double percent = settings[name].value_or(0.0); percent > 0 && percent < 1)
      ask(questions, settings.get(name),
          fmt::format("`{}` is a percentage, so this takes off {:g}%. Did you mean {:g}?", name,
                      percent, 100 * percent));
  const Deadline& deadline = assignment.deadline;
  if (assignment.late_penalty > 0 && deadline.penalty_per_day > 0)
    ask(questions, settings.get("late_penalty"),
        fmt::format(
            "The two penalties add up, so the first day costs {:g}%. Did you mean only one?",
            std::min(100.0, assignment.late_penalty + deadline.penalty_per_day)));
  const bool names_penalty =
      settings.contains("late_penalty") || settings.contains("late_penalty_per_day");
  for (const char* name : {"due", "grace", "extensions"})
    if (!names_penalty && settings.contains(name)) {
      ask(questions, settings.get(name),
          "Late work loses nothing. Is `late_penalty_per_day` missing? If not, set it to 0.");
      break;
    }
  if (!deadline.due)
    ask(questions, settings.get("time_zone"), "`time_zone` does nothing. Is `due` missing?");
  if (deadline.due_text.find(", 00:00 ") != std::string::npos)
    ask(questions, settings.get("due"),
        fmt::format("{} is the very start of that day. Did you mean 23:59?", deadline.due_text));
}

void ask_about_split(const toml::table& split, Questions& questions) {
  std::vector<std::string> missing;
  for (const char* name : aspect_names)
    if (!split.contains(name)) missing.emplace_back(name);
  if (missing.empty()) return;
  ask(questions, &split,
      fmt::format("[split] leaves out {}, which then earn{} nothing{}. Is that meant? If so, "
                  "write {} = 0.",
                  fmt::join(missing, " and "), missing.size() == 1 ? "s" : "",
                  split.size() == 1
                      ? fmt::format(", and all the points go to {}", split.cbegin()->first.str())
                      : "",
                  fmt::join(missing, " = 0 and ")));
}

}  // namespace

Questions slips_in(const toml::table& settings, const Assignment& assignment) {
  Questions questions;
  ask_about_lateness(settings, assignment, questions);
  if (const toml::table* split = settings["split"].as_table()) ask_about_split(*split, questions);
  for (const char* name : {"lessons", "by_hand"})
    if (const toml::table* parts = settings[name].as_table())
      for (const auto& [key, points] : *parts)
        if (points.value_or(1.0) == 0)
          ask(questions, &points, fmt::format("{} is worth no points. Is that meant?", key.str()));
  return questions;
}

}  // namespace lab::classroom
