#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/variable.hpp"

namespace lab::ptx {

// The DWARF of a -G build, as the text that nvcc wrote. It names labels, registers and symbols.
struct DebugSections {
  std::map<std::string, std::string> text;  // By name: "debug_info".
  std::map<std::uint64_t, std::string> files;
  std::map<std::string, std::string, std::less<>> renamed;  // Symbols, by linking.
};

struct Function {
  std::string name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 0;                    // From __launch_bounds__; 0 if there is none.
  std::array<std::uint32_t, 3> required_cluster{};  // In blocks. Each of these is 0 if not given.
  bool explicit_cluster = false;
  std::uint32_t max_cluster_rank = 0;
  std::uint32_t max_registers = 0;
  Linkage linkage = Linkage::local;
  std::string body;                      // Left as text until it is needed: most never run.
  std::uint32_t body_line = 1;           // Where that begins in the module's text.
  std::shared_ptr<DebugSections> debug;  // Of the file that it was compiled in, if with -G.
};

struct Module {
  unsigned architecture = 0;  // 75 for sm_75.
  std::map<std::uint64_t, std::string> files;
  std::vector<Variable> variables;
  std::vector<Function> functions;  // Definitions only.

  const Function* function(std::string_view name) const;
  const Variable* variable(std::string_view name) const;
};

Module parse_module(std::string_view text);

}  // namespace lab::ptx
