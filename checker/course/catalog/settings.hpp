// Reads the tables of a lesson.toml. Each function throws std::runtime_error for a mistake in it.
#pragma once

#include <toml++/toml.h>

#include <filesystem>

#include "course/catalog/rules.hpp"

namespace lab::course {

inline const std::vector<std::string> plain_keys{
    "title",        "suites",    "starter_findings", "later_findings", "hints",
    "blank",        "harness",   "example",          "bench",          "peer",
    "peer_library", "needs_mpi", "budget",           "time",           "needs_capability"};

toml::table read_settings(const std::filesystem::path& file);
std::vector<std::string> strings(const toml::table& table, std::string_view key);

// A key that looks like a mistyped one is an error. Others are returned, unless `is_strict`.
std::vector<std::string> unknown_keys(const toml::table& table,
                                      const std::vector<std::string>& known, bool is_strict);

// With the budgets that lessons/common/budgets.toml has for these suites.
Rules rules_in(const toml::table& settings, const std::vector<std::string>& suites);

}  // namespace lab::course
