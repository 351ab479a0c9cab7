#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "config.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/program.hpp"

namespace lab::toolchain {
namespace {

constexpr std::size_t most_own_ptx = 1 << 20;

// The number that follows `word` in a directive.
std::string number_after(std::string_view word, std::string_view line) {
  const std::size_t at = line.find(word);
  std::string number;
  if (at != std::string_view::npos)
    std::istringstream(std::string(line.substr(at + word.size()))) >> number;
  return number;
}

}  // namespace

std::string Program::own_ptx() const {
  const support::Finished read = support::run({{config::symbols, binary(), "ptx"}});
  if (!read.ending.succeeded()) return "";
  const std::string ptx = nlohmann::json::parse(read.output);
  const std::vector<std::string_view> lines = support::split_lines(ptx);
  std::set<std::string> own_files;
  for (const std::string_view line : lines) {
    const std::size_t from = line.find('"') + 1;
    if (support::trim(line).starts_with(".file") &&
        own_file(std::string(line.substr(from, line.rfind('"') - from))))
      own_files.insert(number_after(".file", line));
  }
  std::string own;
  bool is_own = false;
  for (const std::string_view whole : lines) {
    const std::string_view line = support::trim(whole);
    // An intrinsic such as __shfl_sync() lies in a header, and is inlined at the user's line.
    if (line.starts_with(".loc\t") || line.starts_with(".loc "))
      is_own = own_files.contains(number_after(".loc", line)) ||
               own_files.contains(number_after("inlined_at", line));
    else if (whole == "{" || whole == "}" ||
             (is_own && line.ends_with(';') && !line.starts_with('.')))
      own.append(whole).push_back('\n');
    if (whole == "}") is_own = false;
  }
  return own.substr(0, most_own_ptx);
}

}  // namespace lab::toolchain
