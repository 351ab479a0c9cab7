// Usage: lab-wrapper COMPILER NAME ARGUMENT...
// Becomes the compiler, under that name, with its arguments changed for the simulator.
#include <cstring>
#include <filesystem>
#include <iostream>

#include "protocol/json.hpp"
#include "support/process.hpp"
#include "toolchain/project/arguments.hpp"
#include "toolchain/project/compilers.hpp"

namespace {

using namespace lab;
using toolchain::Arguments;

Arguments take_flags_from(const char* variable) {
  Arguments flags = toolchain::split_arguments(support::variable(variable));
  unsetenv(variable);
  return flags;
}

void wrap_nvcc(Arguments& arguments) {
  const Arguments before = take_flags_from("NVCC_PREPEND_FLAGS");
  const Arguments after = take_flags_from("NVCC_APPEND_FLAGS");
  arguments.insert(arguments.begin(), before.begin(), before.end());
  arguments.insert(arguments.end(), after.begin(), after.end());
  const protocol::Target target =
      nlohmann::json::parse(support::variable(protocol::target_variable));
  const auto compiling = toolchain::adapt_nvcc(arguments, target);
  if (!compiling || toolchain::is_cmakes_own(std::filesystem::current_path().native())) return;
  const std::string line =
      protocol::one_line(protocol::encode(protocol::Notice(*compiling))) + "\n";
  const support::Descriptor lab(protocol::connect_to_lab());
  send(lab.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("this is for ./lab exec to run");
  const std::filesystem::path compiler = argv[1];
  Arguments arguments(argv + 3, argv + argc);
  if (toolchain::compiler_named(compiler.filename().native()) == toolchain::Compiler::nvcc)
    wrap_nvcc(arguments);
  else
    toolchain::adapt_host_compiler(arguments,
                                   compiler.filename().string().find("clang") != std::string::npos);

  std::vector<char*> words{argv[2]};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  setenv(toolchain::wrapped_variable, std::to_string(getpid()).c_str(), 1);
  execv(compiler.c_str(), words.data());
  throw std::runtime_error("cannot run " + compiler.string() + ": " + std::strerror(errno));
} catch (const std::exception& error) {
  std::cerr << "lab: " << error.what() << '\n';
  return 3;
}
