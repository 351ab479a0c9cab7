#include "debugger/breakpoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace lab::debugger {

void Breakpoints::learn_code(Target& target) {
  functions_ = target.ask<std::vector<debug::Function>>(debug::Query{debug::Query::functions});
  paths_.clear();
  for (const auto& [name, file] : target.files()) paths_[name] = file.path;
  std::erase_if(all_, [](const auto& entry) { return !entry.second.watched.empty(); });
}

std::vector<std::string> Breakpoints::function_names() const {
  std::set<std::string> names;
  for (const debug::Function& function : functions_)
    names.insert(function.name.substr(0, function.name.find('<')));
  return {names.begin(), names.end()};
}

std::vector<std::filesystem::path> Breakpoints::files() const {
  std::vector<std::filesystem::path> all;
  all.reserve(paths_.size());
  for (const auto& [name, path] : paths_) all.push_back(path);
  return all;
}

Breakpoint Breakpoints::placed(Breakpoint wanted) const {
  constexpr std::size_t most_named = 8;
  if (const std::size_t scope = wanted.function.rfind("::", wanted.function.find('<'));
      scope != std::string::npos)
    wanted.function.erase(0, scope + 2);  // nvcc records none.
  std::erase(wanted.function, ' ');
  std::optional<unsigned> best;
  for (const debug::Function& function : functions_) {
    const auto [first, last] = std::ranges::minmax(function.lines);
    if (debug::Breakpoint{.function = wanted.function}.is_in(function.name)) {
      wanted.file = paths_.at(function.file);
      wanted.line = first;
      return wanted;
    }
    if (!wanted.function.empty() || paths_.at(function.file) != wanted.file ||
        wanted.line < std::min(first, function.first_line) || wanted.line > last)
      continue;
    for (const unsigned line : function.lines)
      if (line >= wanted.line) best = std::min(line, best.value_or(line));
  }
  if (best) {
    wanted.line = *best;
    return wanted;
  }
  std::vector<std::string> names = function_names();
  const std::string near = wanted.function.empty() ? "" : suggestion(wanted.function, names);
  const std::string problem =
      wanted.function.empty()
          ? fmt::format("Line {} of {} is in no kernel or device function that the program has.",
                        wanted.line, wanted.file.filename().string())
          : fmt::format("There is no kernel or device function `{}`.", wanted.function);
  names.resize(std::min(names.size(), most_named));
  if (!near.empty()) throw Refused(problem + near);
  throw Refused(fmt::format("{} Host code is not stepped.{}{}{}", problem,
                            names.empty() ? "" : " You can stop in: ", fmt::join(names, ", "),
                            names.empty() ? "" : "."));
}

debug::Breakpoint Breakpoints::message_for(const Breakpoint& breakpoint) const {
  debug::Breakpoint message{breakpoint.number, {}, breakpoint.function, breakpoint.condition};
  for (const auto& [name, path] : paths_)
    if (path == breakpoint.file && breakpoint.function.empty())
      message.lines.emplace_back(name, breakpoint.line);
  return message;
}

const Breakpoint& Breakpoints::add(Breakpoint breakpoint) {
  breakpoint.number = ++last_number_;
  return all_[last_number_] = std::move(breakpoint);
}

Breakpoint& Breakpoints::at(unsigned number) {
  const auto found = all_.find(number);
  if (found == all_.end())
    throw Refused(fmt::format("There is no breakpoint {}. See: info breakpoints", number));
  return found->second;
}

void Breakpoints::arm(debug::Goal& goal) const {
  for (const auto& [number, breakpoint] : all_) {
    if (!breakpoint.is_enabled) continue;
    if (breakpoint.watched.empty())
      goal.breakpoints.push_back(message_for(breakpoint));
    else
      goal.watchpoints.push_back({number, breakpoint.cell});
  }
}

}  // namespace lab::debugger
