#include "toolchain/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "config.hpp"

namespace lab::toolchain {
namespace {

bool is_safe_in_shell(unsigned char c) {
  return std::isalnum(c) || std::string_view("/._-").find(char(c)) != std::string_view::npos;
}

}  // namespace

std::vector<std::string> target_flags(const CompileOptions& options,
                                      const Program::Target& target) {
  if (options.sealed) return {for_usual_cards(target.architecture)};
  if (options.is_for_card_alone()) return {for_card_alone(options.card, target.architecture)};
  std::vector<std::string> flags =
      for_card_too(target.runs_on_card ? options.card : 0, target.architecture);
  flags.push_back(for_simulator(target.architecture, target.specific));
  return flags;
}

std::vector<std::string> link_flags(const CompileOptions& options) {
  std::vector<std::string> flags{
      "-cudart=shared", options.relocatable ? "-rdc=true" : "--no-device-link",
      "-Xcompiler=-pthread",
      "-ldl"};  // For NVTX. It is part of the C library only since glibc 2.34.
  if (options.sealed) flags.emplace_back("-Xlinker=--strip-all");
  if (!options.executable) flags.insert(flags.end(), {"-shared", "-Xlinker=-z,defs,-Bsymbolic"});
  for (const std::string& library : options.libraries) flags.push_back("-l" + library);
  // The toolkit's libraries need not be where the system looks.
  if (const std::string folder = std::filesystem::path(config::real_runtime).parent_path();
      !options.libraries.empty() && std::ranges::all_of(folder, is_safe_in_shell))
    flags.push_back("-Xlinker=-rpath," + folder);
  return flags;
}

// Host code is not optimised, which keeps its lines exact.
std::vector<std::string> compile_flags(const CompileOptions& options, const std::string& text) {
  std::vector<std::string> flags{
      "-Xptxas=-v",
      fmt::format("-Xcompiler=-g1,-pthread,-iquote,{},@{}", Staging::link_name(0), defines_name),
      "-w",
      "-MMD",
      "-MF",
      includes_name,
      "-o",
      binary_name};
  const auto add = [&](const std::vector<std::string>& more) {
    flags.insert(flags.end(), more.begin(), more.end());
  };
  if (!options.sealed) add({options.device_debug ? "-G" : "-lineinfo"});
  if (!options.device_debug && may_fold_shared(text)) add({without_folding});
  if (!options.executable) add({"-Xcompiler=-fPIC,-fno-gnu-unique"});
  // For the sizes of local variables, each in a place of its own.
  if (has_frames(options)) add({"-Xcompiler=-g2,-fstack-reuse=none"});
  if (options.fast_math) add({"--use_fast_math"});
  for (std::size_t i = 1; i <= options.include_folders.size(); ++i)
    add({"-I" + Staging::link_name(i)});
  // Otherwise nvcc only warns, and gives the file a variable of its own for an extern one.
  if (options.object)
    add({"-c", options.relocatable ? "-rdc=true" : "--diag-error=20044"});
  else
    add(link_flags(options));
  add(options.flags);
  return flags;
}

// A response file for the preprocessor, which keeps the user's text away from nvcc's shell.
std::string defines_for(const CompileOptions& options) {
  std::string text;
  for (const std::string& define : options.defines) {
    text += "-D";
    for (const char c : define) text += {'\\', c};
    text += '\n';
  }
  return text;
}

bool has_frames(const CompileOptions& options) { return options.executable && !options.sealed; }

bool may_fold_shared(const std::string& text) {
  static const std::regex declaration(R"(__shared__[^;]{1,200};)");
  static const std::regex scalar(R"((\w{1,60}) ?[,;])");
  for (std::sregex_iterator line(text.begin(), text.end(), declaration), end; line != end; ++line)
    for (std::sregex_iterator name((*line)[0].first, (*line)[0].second, scalar); name != end;
         ++name)
      if (std::regex_search(text,
                            std::regex("\\b" + name->str(1) + R"( {0,9}= {0,9}[\w.+*/ -]{1,60};)")))
        return true;
  return false;
}

}  // namespace lab::toolchain
