#include "toolchain/project/arguments.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <regex>
#include <set>
#include <utility>

#include "config.hpp"
#include "support/files.hpp"
#include "toolchain/flags.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

constexpr unsigned deepest_response_file = 16;

bool is_among(std::string_view word, Names names) { return std::ranges::count(names, word) != 0; }

bool has_any(const Arguments& arguments, Names names) {
  return std::ranges::any_of(arguments, [&](const auto& word) { return is_among(word, names); });
}

// An option with its value, or any other word.
struct Option {
  std::string name;
  std::string value;
  Arguments words;
};
// Gives the words that take an option's place.
using Rewrite = std::function<Arguments(const Option&)>;

// Only those that matter here, and those whose values might be taken for one that does.
bool takes_value(std::string_view name) {
  return is_among(name, {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode",
                         "--generate-code", "-optf", "--options-file", "-l", "-o", "-Xcompiler",
                         "--compiler-options", "-Xlinker", "--linker-options", "-Xptxas",
                         "--ptxas-options", "-Xnvlink", "--nvlink-options", "-Xassembler"});
}

Option next_option(const Arguments& arguments, std::size_t& at) {
  const std::string& word = arguments[at++];
  if (takes_value(word) && at < arguments.size()) {
    const std::string& value = arguments[at++];
    return {word, value, {word, value}};
  }
  if (word.starts_with('@')) return {"@", word.substr(1), {word}};
  const std::string name = word.substr(0, word.find('='));
  if (name != word && takes_value(name)) return {name, word.substr(name.size() + 1), {word}};
  return {word, {}, {word}};
}

// A response file stays one unless something in it changes.
Arguments rewritten(const Arguments& arguments, const Rewrite& rewrite, unsigned depth = 0) {
  Arguments result;
  for (std::size_t at = 0; at < arguments.size();) {
    const Option option = next_option(arguments, at);
    Arguments words = rewrite(option);
    if (is_among(option.name, {"@", "-optf", "--options-file"}) && depth < deepest_response_file) {
      const Arguments inside = split_arguments(support::read_file(option.value).value_or(""));
      if (Arguments changed = rewritten(inside, rewrite, depth + 1); changed != inside)
        words = std::move(changed);
    }
    result.insert(result.end(), words.begin(), words.end());
  }
  return result;
}

void note_architectures(const std::string& value, std::set<std::string>& named) {
  static const std::regex architecture(R"((?:sm|compute|lto)_(\d+[a-z]?))");
  for (std::sregex_iterator at(value.begin(), value.end(), architecture), end; at != end; ++at)
    named.insert("sm_" + at->str(1));
}

// CMake learns from this file what nvcc does by default, and keeps that in its cache.
bool is_cmakes_probe(const std::string& word) { return word.ends_with("CMakeCUDACompilerId.cu"); }

bool makes_no_program(const Arguments& arguments) {
  return arguments.empty() || std::ranges::any_of(arguments, is_cmakes_probe) ||
         has_any(arguments, {"-V", "--version", "-h", "--help", "-arch-ls", "--list-gpu-arch",
                             "-code-ls", "--list-gpu-code", "-ptx", "--ptx", "-cubin", "--cubin",
                             "-optix-ir", "--optix-ir", "-ltoir", "--ltoir"});
}

}  // namespace

Arguments split_arguments(std::string_view text) {
  Arguments words;
  bool is_between_words = true;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_blank = quote == 0 && std::isspace(static_cast<unsigned char>(c));
    if (std::exchange(is_between_words, is_blank) && !is_blank) words.emplace_back();
    if (is_blank) continue;
    if (c == '\\' && at + 1 < text.size())
      words.back() += text[++at];
    else if (c == quote)
      quote = 0;
    else if (quote == 0 && (c == '"' || c == '\''))
      quote = c;
    else
      words.back() += c;
  }
  return words;
}

std::optional<protocol::Compiling> adapt_nvcc(Arguments& arguments,
                                              const protocol::Target& target) {
  if (makes_no_program(arguments)) return std::nullopt;
  std::set<std::string> named;
  bool has_debug_lines = false;
  bool may_fold = false;
  arguments = rewritten(arguments, [&](const Option& option) -> Arguments {
    const std::string& name = option.name;
    has_debug_lines |= is_among(name, {"-G", "--device-debug"});
    may_fold |= name.ends_with(".cu") && may_fold_shared(support::read_file(name).value_or(""));
    // Optimisation at link time would leave no PTX.
    if (is_among(name,
                 {"-dlto", "--dlink-time-opt", "-lto", "--lto", "-gen-opt-lto", "--gen-opt-lto"}))
      return {};
    if (!is_among(name, {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode",
                         "--generate-code"}))
      return option.words;
    note_architectures(option.value, named);
    return {};
  });

  // Plain 90 also runs on later cards.
  const bool specific = target.specific || std::ranges::any_of(named, [](const std::string& name) {
                          return std::isalpha(static_cast<unsigned char>(name.back()));
                        });
  Arguments added;
  if (!has_any(arguments, {"-E", "--preprocess"}))  // It allows only one architecture.
    added = for_card_too(target.card, target.architecture);
  added.push_back(for_simulator(target.architecture, specific));
  if (!has_debug_lines) added.emplace_back("-lineinfo");
  if (!has_debug_lines && may_fold) added.emplace_back(without_folding);
  arguments.insert(arguments.begin(), added.begin(), added.end());

  const std::string own = "sm_" + std::to_string(target.architecture);
  if (named.contains(own) || named.contains(own + "a")) named.clear();
  return protocol::Compiling{{named.begin(), named.end()}};
}

void adapt_host_compiler(Arguments& arguments, bool is_clang) {
  if (has_any(arguments, {"-static", "-static-pie", "-cc1", "-cc1as"})) return;
  const fs::path toolkit = fs::path(config::real_runtime).parent_path();
  Arguments at_end;
  bool compiles = false;
  arguments = rewritten(arguments, [&](const Option& option) -> Arguments {
    const std::string word = option.name == "-l" ? "-l" + option.value : option.name;
    const fs::path file = word;
    compiles |= is_host_source(file) || file.extension() == ".ii";
    if (word == "-s" || word == "-g0") return {};
    if (word == "-lcuda") at_end.push_back("-L" + (toolkit / "stubs").string());
    const bool by_path = file.filename() == "libcudart_static.a";
    if (!by_path && word != "-lcudart_static" && word != "-l:libcudart_static.a")
      return option.words;
    // So that the program starts outside the lab too, as it would have.
    at_end.insert(at_end.end(), {"-Xlinker", "-rpath", "-Xlinker", toolkit});
    return {"-Wl,--push-state,-Bdynamic,--as-needed",
            by_path ? (file.parent_path() / "libcudart.so").string() : "-lcudart",
            "-Wl,--pop-state"};
  });
  // A call that became a jump would leave no line. GCC can also keep each local variable and each
  // function in one place, which tells where a variable ends.
  if (compiles) arguments.insert(arguments.begin(), {"-g", "-fno-optimize-sibling-calls"});
  if (compiles && !is_clang)
    arguments.insert(arguments.begin(),
                     {"-fstack-reuse=none", "-fno-reorder-blocks-and-partition"});
  arguments.insert(arguments.end(), at_end.begin(), at_end.end());
}

}  // namespace lab::toolchain
