#include "classroom/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"

namespace lab::classroom {
namespace {

const std::vector<std::string> plain_settings{
    "title",     "hints", "folders",      "partial_credit",      "due",
    "time_zone", "grace", "late_penalty", "late_penalty_per_day"};
const std::vector<std::string> table_settings{"lessons", "by_hand", "split",
                                              "groups",  "hidden",  "extensions"};

}  // namespace

void require_known(const toml::table& settings) {
  for (const auto& [key, value] : settings)
    if (std::ranges::count(plain_settings, key.str()) +
            std::ranges::count(table_settings, key.str()) ==
        0)
      throw BadSetting(value, fmt::format("There is no setting `{}`. The settings are {}; and "
                                          "then the tables [{}].",
                                          key.str(), fmt::join(plain_settings, ", "),
                                          fmt::join(table_settings, "], [")));
}

double number_in(const toml::node& node, std::string_view what, double most) {
  const double number = node.is_number() ? node.value_or(-1.0) : -1;
  if (number >= 0 && number <= most) return number;
  throw BadSetting(node,
                   fmt::format("{} must be a number from 0 to {}, without quotes.", what, most));
}

bool flag_in(const toml::table& settings, std::string_view name, bool otherwise) {
  if (const toml::node* flag = settings.get(name); flag && !flag->is_boolean())
    throw BadSetting(*flag, fmt::format("`{}` must be true or false, without quotes.", name));
  return settings[name].value_or(otherwise);
}

// A setting that is written below a heading lands under it.
const toml::table& table_in(const toml::node& node, std::string_view name) {
  const toml::table* table = node.as_table();
  if (!table)
    throw BadSetting(node,
                     fmt::format("Write [{}] on a line of its own, with its entries below.", name));
  for (const auto& [key, value] : *table)
    if (std::ranges::count(plain_settings, key.str()) != 0)
      throw BadSetting(value,
                       fmt::format("Move `{}` above the first line in [brackets].", key.str()));
  return *table;
}

}  // namespace lab::classroom
