// The user's files, with what each line cost.
#include <set>

#include "report/sections.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::report {
namespace {

using nlohmann::json;
using Lines = std::map<unsigned, judge::Counters>;  // Those with a cost or a finding.

constexpr double most_lines = 4000;
constexpr double most_instructions = 200;  // Of one line.
constexpr double most_files = 16;
constexpr std::size_t longest_line = 400;
constexpr unsigned context = 3;

std::vector<protocol::Location> places_named(const Scene& scene) {
  std::vector<protocol::Location> places;
  for (const std::vector<protocol::Finding>& list : {findings_of(scene), notes_of(scene)})
    for (const protocol::Finding& finding : list)
      places.insert(places.end(), finding.locations.begin(), finding.locations.end());
  return places;
}

std::map<std::string, Lines> notable_lines(const Scene& scene) {
  std::map<std::string, Lines> files{{scene.file, {}}};
  for (const protocol::Location& at : places_named(scene)) files[at.file][at.line];
  if (scene.calls.empty()) return files;
  // Added up first, since looking a line up is slow and launches repeat.
  // A library's kernel is charged to the line that launched it.
  std::map<std::pair<decltype(protocol::Site::lines), std::vector<std::uint64_t>>, judge::Counters>
      by_site;
  for (const judge::Launch& launch : scene.calls[0].call.launches)
    for (const judge::Launch::Line& line : launch.lines)
      for (const auto& [name, count] : line.counters)
        by_site[{line.site.lines, launch.site.addresses}][name] += count;
  for (const auto& [site, counters] : by_site)
    for (const protocol::Location& at :
         scene.calls[0].program->locate({protocol::Site{{}, site.first, site.second}}))
      for (const auto& [name, count] : counters) files[at.file][at.line][name] += count;
  return files;
}

// Of a long file: the lines with findings, then those with costs, then the top.
std::set<unsigned> lines_to_keep(const Lines& notable, const std::set<unsigned>& blamed,
                                 std::size_t length, std::size_t room) {
  std::set<unsigned> kept;
  const auto keep_around = [&](unsigned line) {
    for (unsigned at = std::max(line, context + 1) - context; at <= line + context; ++at)
      if (at <= length && kept.size() < room) kept.insert(at);
  };
  for (const unsigned line : blamed) keep_around(line);
  for (const auto& [line, counters] : notable) keep_around(line);
  for (unsigned line = 1; line <= length && kept.size() < room; ++line) kept.insert(line);
  return kept;
}

json listing(const Scene& scene, const std::string& file, const Lines& notable, std::size_t room) {
  const std::string text = support::normalise_source(support::read_file(file).value_or(""));
  const std::vector<std::string_view> lines = support::split_lines(text);
  std::set<unsigned> blamed;
  for (const protocol::Location& at : places_named(scene))
    if (at.file == file) blamed.insert(at.line);
  json rows = json::array();
  for (const unsigned line : lines_to_keep(notable, blamed, lines.size(), room)) {
    rows.push_back({{"line", line}, {"text", clipped(lines[line - 1], longest_line)}});
    if (const auto cost = notable.find(line); cost != notable.end() && !cost->second.empty())
      rows.back()["cost"] = cost->second;
  }
  return {{"file", clipped(file)}, {"length", lines.size()}, {"lines", rows}};
}

}  // namespace

json source_section(const Scene& scene, double share) {
  std::map<std::string, Lines> files = notable_lines(scene);
  const auto room = std::size_t(most_lines * share);
  json listings = json::array({listing(scene, scene.file, files[scene.file], room)});
  for (const auto& [file, notable] : files)
    if (file != scene.file && double(listings.size()) < std::max(2.0, most_files * share))
      listings.push_back(listing(scene, file, notable, room / 4));
  return {{"files", listings},
          {"files_left_out", files.size() - listings.size()},
          {"costs_cut", !scene.calls.empty() && scene.calls[0].call.recording.lines_cut}};
}

json code_section(const Scene& scene, double share) {
  const auto room = std::size_t(most_instructions * share);
  const auto shortened = [&](const std::vector<std::string>& instructions) {
    json kept = json::array();
    for (std::size_t i = 0; i < std::min(room, instructions.size()); ++i)
      kept.push_back(clipped(instructions[i]));
    return json{{"count", instructions.size()}, {"shown", kept}};
  };
  json lines = json::array();
  for (const auto& [line, versions] : scene.code)
    for (const LineCode& code : versions)
      lines.push_back({{"file", clipped(line.first)},
                       {"line", line.second},
                       {"kernel", clipped(code.kernel)},
                       {"ptx", shortened(code.ptx)},
                       {"sass", shortened(code.sass)}});
  return {{"lines", lines}, {"lacks_disassembler", scene.lacks_disassembler}};
}

}  // namespace lab::report
