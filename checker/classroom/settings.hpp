// What the readers of an assignment file share.
#pragma once

#include <toml++/toml.h>

#include "classroom/assignment.hpp"

namespace lab::classroom {

inline constexpr double most_points = 1e6;

struct BadSetting : std::runtime_error {
  BadSetting(const toml::node& node, const std::string& why)
      : std::runtime_error(why), line(node.source().begin.line) {}
  unsigned line;
};

// Each throws BadSetting.
void require_known(const toml::table& settings);
double number_in(const toml::node& node, std::string_view what, double most);
bool flag_in(const toml::table& settings, std::string_view name, bool otherwise);
const toml::table& table_in(const toml::node& node, std::string_view name);

Deadline deadline_in(const toml::table& settings);  // deadline_settings.cpp
// group_settings.cpp. Gives each part its cases and shares.
void read_groups(const toml::table& settings, const fs::path& beside, Assignment& assignment);

// slips.cpp. A question for each setting that is allowed, and probably not meant, by its line.
std::multimap<unsigned, std::string> slips_in(const toml::table& settings,
                                              const Assignment& assignment);

}  // namespace lab::classroom
