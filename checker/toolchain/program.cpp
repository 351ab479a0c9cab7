#include "toolchain/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "config.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/own_files.hpp"

namespace lab::toolchain {
namespace {

constexpr std::size_t longest_name = 64;

std::recursive_mutex reading;  // The solution is worked on in another thread.

bool strip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// What nvcc writes by itself is gone, unless it was told to keep it.
bool is_projects(const std::filesystem::path& file) {
  std::error_code missing;
  return file.is_absolute() && is_regular_file(file, missing) && !is_in_toolchain(file) &&
         file.filename().string().find(".cudafe1.") == std::string::npos;
}

std::string text_of_file(const std::filesystem::path& file) {
  return support::normalise_source(support::read_file(file).value_or(""));
}

protocol::Location location_in(const std::filesystem::path& file, std::string_view text,
                               unsigned line) {
  const std::vector<std::string_view> lines = support::split_lines(text);
  return {support::shown_path(file.lexically_normal()),
          line,
          std::string(line <= lines.size() ? support::trim(lines[line - 1]) : ""),
          {}};
}

}  // namespace

bool is_host_source(const std::filesystem::path& file) {
  return std::ranges::count(std::array{".c", ".cc", ".cpp", ".cxx"}, file.extension()) != 0;
}

bool is_header(const std::filesystem::path& file) {
  return file.extension() == ".h" || file.extension() == ".hpp" || file.extension() == ".cuh";
}

support::CannotJudge cannot_load(std::string_view loaders_words) {
  return support::CannotJudge(
      fmt::format("The file compiles, but this machine cannot load it. It says:\n  {}\nIf the "
                  "compiler or CUDA has changed, run `./lab setup`. If that disk allows no "
                  "programs, name a folder on another in KERNEL_LAB_CACHE.",
                  support::trim(loaders_words)));
}

std::string Staging::name() const {
  std::string stem = source.stem().string().substr(0, longest_name);
  for (char& c : stem)
    if (!std::isalnum(static_cast<unsigned char>(c)) && (c != '-' || &c == stem.data())) c = '_';
  return stem + extension;
}

std::optional<std::filesystem::path> Staging::real_file(std::string_view staged) const {
  strip(staged, folder + "/");
  strip(staged, "./");
  if (staged == name()) return source;
  for (std::size_t i = 0; i < user_folders.size(); ++i) {
    if (!strip(staged, link_name(i) + "/")) continue;
    // With #line a stranger can name any file, and a finding would quote it.
    if (std::filesystem::path file = (user_folders[i] / staged).lexically_normal();
        i == 0 && !tree.empty() && support::lies_in(file, tree))
      return file;
    if (support::is_confined() &&
        (staged.find('/') != std::string_view::npos || !is_header(staged)))
      break;
    return user_folders[i] / staged;
  }
  return std::nullopt;
}

std::optional<protocol::Location> Staging::locate(std::string_view staged, unsigned line) const {
  const auto file = real_file(staged);
  if (!file || line == 0) return std::nullopt;
  return location_in(*file, *file == source ? text : text_of_file(*file), line);
}

Program Program::built_in_place(const std::filesystem::path& binary) {
  Program program(binary);
  program.in_place_ = true;
  return program;
}

std::string Program::text_around(const std::vector<protocol::Location>& locations) const {
  if (!in_place_ && stagings_.size() == 1) return text();
  std::set<std::string> files;
  std::string text;
  for (const protocol::Location& location : locations)
    if (files.insert(location.file).second) text += text_of_file(location.file) + "\n";
  return text;
}

std::optional<std::filesystem::path> Program::own_file(const std::string& compiled) const {
  for (const Staging& staging : stagings_)
    if (const auto file = staging.real_file(compiled)) return file->lexically_normal();
  return std::nullopt;
}

std::optional<protocol::Location> Program::locate_line(const protocol::SourceLine& line) const {
  const auto& [file, number] = line;
  if (in_place_ && number != 0 && is_projects(file))
    return location_in(file, text_of_file(file), number);
  for (const Staging& staging : stagings_)
    if (auto location = staging.locate(file, number)) return location;
  return std::nullopt;
}

const std::map<std::string, std::uint64_t>& Program::functions_with(const std::string& word) const {
  const std::lock_guard lock(reading);
  if (const auto known = functions_.find(word); known != functions_.end()) return known->second;
  const support::Finished read = support::run({{config::symbols, binary(), "functions", word}});
  if (!read.ending.succeeded())
    throw support::CannotJudge("The compiled file's symbols cannot be read. " + read.output);
  return nlohmann::json::parse(read.output).get_to(functions_[word]);
}

std::optional<protocol::Finding> Program::why_missing(const Function& function) const {
  const std::string& name = function.name;
  const auto& symbols = functions_with(name);
  const auto named = [&](std::string_view prefix,
                         std::string_view suffix) -> std::optional<std::string> {
    for (auto at = symbols.lower_bound(std::string(prefix));
         at != symbols.end() && at->first.starts_with(prefix); ++at)
      if (at->first.ends_with(suffix)) return at->first;
    return std::nullopt;
  };
  const auto is_kernel = [&](std::string_view parameters) {
    return named(fmt::format("__device_stub__Z{}{}", name.size(), name), parameters).has_value();
  };
  protocol::Finding finding{
      "missing-function",
      fmt::format("no {}() to call", name),
      {},
      "The lab calls this host function, outside any namespace:\n    " + function.declaration};
  if (is_kernel(function.parameters))
    finding.message =
        fmt::format("{}() is a kernel here. Give the kernel another name, and launch it from {}().",
                    name, name);
  else if (symbols.contains(name + function.parameters) || symbols.contains(name))
    return std::nullopt;
  else if (const auto other = named(name + "(", "");
           other && !is_kernel(other->substr(name.size())))
    finding.message = fmt::format("The file defines {}, whose parameters differ.", *other);
  else
    finding.message = support::trim(text()).empty()
                          ? "The file is empty."
                          : fmt::format("The file does not define {}().", name);
  return finding;
}

std::uint64_t Program::offset_of(const Function& function) const {
  const auto& symbols = functions_with(function.name);
  for (const std::string& symbol :
       {function.name + function.parameters, function.name})  // extern "C"
    if (const auto found = symbols.find(symbol); found != symbols.end()) return found->second;
  throw support::CannotJudge(
      fmt::format("{} does not define {}().", support::shown_path(source()), function.name));
}

std::vector<protocol::SourceLine> Program::lines_at(
    const std::vector<std::uint64_t>& addresses) const {
  std::vector<protocol::SourceLine> lines;
  for (auto address = addresses.begin(); address != addresses.end();) {
    const std::uint64_t number = *address >> protocol::file_shift;
    if (!binaries_.contains(number)) break;
    support::Command command{{config::symbols, binaries_.at(number), "lines"}};
    for (; address != addresses.end() && *address >> protocol::file_shift == number; ++address)
      command.arguments.push_back(std::to_string(*address ^ number << protocol::file_shift));
    // A file that has damaged its own lines still gets its verdict.
    if (const support::Finished read = support::run(command); read.ending.succeeded())
      for (const nlohmann::json& line : nlohmann::json::parse(read.output))
        lines.push_back({line.at(0), line.at(1)});
  }
  return lines;
}

// Each of the two uses the other inside, so only the outermost counts.
std::string_view Program::library_called(const Site& site) const {
  std::string_view library;
  for (const protocol::SourceLine& line : lines_at(site.addresses))
    for (const std::string_view folder : {"/thrust/", "/cub/"})
      if (line.first.find(folder) != std::string_view::npos)
        library = folder.substr(1, folder.size() - 2);
  return library;
}

std::optional<protocol::Location> Program::locate(
    const std::vector<std::uint64_t>& addresses) const {
  const std::lock_guard lock(reading);
  const auto [entry, added] = located_.try_emplace(addresses);
  if (!added) return entry->second;
  bool in_stub = false;
  for (const auto& [file, line] : lines_at(addresses)) {
    // A launch goes through a stub, whose caller nvcc credits to the kernel's own first line.
    if (std::exchange(in_stub, file.ends_with(".stub.c"))) continue;
    entry->second = locate_line({file, line});
    if (entry->second) break;
  }
  return entry->second;
}

std::vector<protocol::Location> Program::locate(const std::vector<Site>& sites) const {
  std::vector<protocol::Location> locations;
  for (const Site& site : sites) {
    std::optional<protocol::Location> found;
    for (const auto& [file, line] : site.lines)
      if (!found) found = locate_line({file, line});
    if (!found) found = locate(site.addresses);
    if (!found) continue;
    found->label = site.label;
    locations.push_back(*found);
  }
  return locations;
}

}  // namespace lab::toolchain
