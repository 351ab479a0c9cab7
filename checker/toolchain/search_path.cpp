#include "toolchain/search_path.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "config.hpp"
#include "support/process.hpp"

namespace lab::toolchain {

std::vector<std::string> find_programs(std::string_view name) {
  std::istringstream folders(
      fmt::format("{}:{}", support::variable("PATH"),
                  std::filesystem::path(config::nvcc).parent_path().string()));
  std::vector<std::string> programs;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path program = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0)
      programs.push_back(absolute(program));
  }
  return programs;
}

std::optional<std::string> find_program(std::string_view name) {
  const std::vector<std::string> programs = find_programs(name);
  return programs.empty() ? std::nullopt : std::optional(programs[0]);
}

}  // namespace lab::toolchain
