// Usage: lab-symbols FILE (functions WORD | frames | ptx | lines ADDRESS...)
// Prints what ElfFile says, as JSON. It is a program of its own so that a stranger's binary is
// parsed inside the sandbox.
#include <climits>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>

#include "ptx/fatbin.hpp"
#include "toolchain/elf_file.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const lab::toolchain::ElfFile file(arguments.at(1));
  nlohmann::json answer = nlohmann::json::array();
  if (arguments.at(2) == "functions")
    answer = file.functions_with(arguments.at(3));
  else if (arguments.at(2) == "frames")
    answer = file.frames();
  else if (arguments.at(2) == "ptx")
    answer = lab::ptx::extract_ptx(file.section(".nv_fatbin"), UINT_MAX);
  else
    for (const std::string& address : std::span(arguments).subspan(3))
      for (const auto& [name, line] : file.lines_at(std::stoull(address)))
        answer.push_back({name, line});
  std::cout << answer.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
