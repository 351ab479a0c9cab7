#include "course/catalog/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "config.hpp"
#include "protocol/counters.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::course {
namespace {

std::optional<double> number(const toml::table& table, std::string_view key, double least) {
  if (!table.contains(key)) return std::nullopt;
  const std::optional<double> value = table[key].value<double>();
  if (!table[key].is_number() || !value || !std::isfinite(*value) || *value < least)
    throw std::runtime_error(fmt::format("`{}` must be a number, at least {}", key, least));
  return value;
}

std::string words(const toml::table& table, std::string_view key) {
  if (table.contains(key) && !table[key].is_string())
    throw std::runtime_error(fmt::format("`{}` must be a string", key));
  return std::string(support::trim(table[key].value_or(std::string())));
}

Budget budget_in(const toml::table& table) {
  unknown_keys(
      table, {"counters", "per", "most", "least", "title", "unit", "advice", "suite", "block_size"},
      true);
  Budget budget{.counters = strings(table, "counters"),
                .per = number(table, "per", 1),
                .most = number(table, "most", 0),
                .least = number(table, "least", 0),
                .title = words(table, "title"),
                .unit = words(table, "unit"),
                .advice = words(table, "advice"),
                .suite = words(table, "suite"),
                .block_size = unsigned(number(table, "block_size", 1).value_or(0))};
  std::ranges::for_each(budget.counters, require_counter);
  if (budget.counters.empty() || budget.title.empty() || budget.advice.empty() ||
      (!budget.most && budget.least.value_or(0) == 0))
    throw std::runtime_error("a budget needs `counters`, `title`, `advice`, and `most` or `least`");
  if (budget.most && budget.least > budget.most)
    throw std::runtime_error(fmt::format("nothing can meet the budget \"{}\"", budget.title));
  if (budget.unit.empty()) {
    budget.unit = fmt::to_string(fmt::join(budget.counters, " and "));
    std::ranges::replace(budget.unit, '_', ' ');
  }
  return budget;
}

std::vector<Budget> budgets_in(const toml::table& settings) {
  if (!settings.contains("budget")) return {};
  if (!settings["budget"].is_array_of_tables())
    throw std::runtime_error("each budget must begin with [[budget]], in double brackets");
  std::vector<Budget> budgets;
  for (const toml::node& table : *settings["budget"].as_array())
    budgets.push_back(budget_in(*table.as_table()));
  return budgets;
}

}  // namespace

void require_counter(const std::string& name) {
  std::vector<std::string> known(protocol::counter_names.begin(), protocol::counter_names.end());
  known.insert(known.end(), call_counters.begin(), call_counters.end());
  if (std::ranges::count(known, name) != 0) return;
  const std::vector<std::string> meant = support::nearest(name, known);
  throw support::CannotJudge(
      meant.empty()
          ? fmt::format("there is no counter \"{}\"; they are {}", name, fmt::join(known, ", "))
          : fmt::format("there is no counter \"{}\"; the nearest is \"{}\"", name, meant[0]));
}

toml::table read_settings(const std::filesystem::path& file) {
  return toml::parse(support::normalise_source(support::read_file(file).value_or("")));
}

std::vector<std::string> strings(const toml::table& table, std::string_view key) {
  const toml::array* array = table[key].as_array();
  if (!array || !(array->empty() || array->is_homogeneous<std::string>()))
    throw std::runtime_error(fmt::format("`{}` must be a list of strings", key));
  std::vector<std::string> values;
  for (const toml::node& node : *array) values.emplace_back(support::trim(node.ref<std::string>()));
  return values;
}

std::vector<std::string> unknown_keys(const toml::table& table,
                                      const std::vector<std::string>& known, bool is_strict) {
  std::vector<std::string> unknown;
  for (const auto& [key, value] : table) {
    const std::string name(key.str());
    if (std::ranges::count(known, name) != 0) continue;
    if (std::ranges::count(plain_keys, name) != 0)
      throw std::runtime_error(
          fmt::format("line {} has `{}`, which must stand above the first [[budget]] or [time]",
                      key.source().begin.line, name));
    std::vector<std::string> meant = support::nearest(name, known);
    std::erase_if(meant, [&](const std::string& other) { return table.contains(other); });
    if (!meant.empty())
      throw std::runtime_error(fmt::format("line {} has the unknown key `{}`; the nearest is `{}`",
                                           key.source().begin.line, name, meant[0]));
    if (is_strict)
      throw std::runtime_error(
          fmt::format("line {} has the unknown key `{}`; the keys there are {}",
                      key.source().begin.line, name, fmt::join(known, ", ")));
    unknown.push_back(name);
  }
  return unknown;
}

Rules rules_in(const toml::table& settings, const std::vector<std::string>& suites) {
  const auto is_run = [&](const std::string& suite) {
    return std::ranges::count(suites, suite) != 0;
  };
  const auto has_row = [&](std::string_view row) {
    return std::ranges::any_of(suites, [&](const std::string& it) { return it.starts_with(row); });
  };
  Rules rules;
  static const std::vector<Budget> shared = budgets_in(
      read_settings(std::filesystem::path(config::root) / "lessons/common/budgets.toml"));
  std::ranges::copy_if(shared, std::back_inserter(rules.budgets), is_run, &Budget::suite);
  for (Budget& budget : budgets_in(settings)) {
    if (budget.suite.empty() ? !has_row("technique") : !is_run(budget.suite))
      throw std::runtime_error(
          fmt::format("the budget \"{}\" would never be checked: `suites` lacks \"{}\"",
                      budget.title, budget.suite.empty() ? "technique/NAME" : budget.suite));
    rules.budgets.push_back(std::move(budget));
  }
  const toml::table* time = settings["time"].as_table();
  if (!time) return rules;
  if (!has_row("time"))
    throw std::runtime_error("[time] would never be used: `suites` lacks \"time/NAME\"");
  unknown_keys(*time, {"margin", "estimate_margin", "advice"}, true);
  rules.margin = number(*time, "margin", 1.05).value_or(rules.margin);
  rules.estimate_margin = number(*time, "estimate_margin", rules.margin);
  rules.time_advice = words(*time, "advice");
  return rules;
}

}  // namespace lab::course
