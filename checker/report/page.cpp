// Puts a scene's data into the page, whose scripts are under page/.
#include <fmt/format.h>

#include <set>

#include "report/profile.hpp"
#include "report/sections.hpp"

namespace lab::report {

extern const char page_template[];  // Made by page/embed.sh.

namespace {

using nlohmann::json;
using protocol::Finding;

// In bytes. With the scripts and the small parts, they come to less than 2 MB.
constexpr std::size_t room_for_blocks = 700'000;
constexpr std::size_t room_for_calls = 400'000;
constexpr std::size_t room_for_source = 300'000;
constexpr std::size_t room_for_code = 150'000;
constexpr std::size_t room_for_profile = 50'000;
constexpr std::size_t room_for_findings = 80'000;
constexpr std::size_t room_for_notes = 20'000;
constexpr std::size_t room_for_races = 60'000;

constexpr double most_drawn_findings = 64;
constexpr double most_events = 4096;
constexpr double most_kernels = 6;
constexpr double most_calls = 16;
constexpr double most_gathers = 16;
constexpr std::size_t longest_message = 2000;

// With no `<` in it, no text of the user's can end the script element that holds it.
std::string escaped(const json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
    if (c == '<')
      text += "\\u003c";
    else
      text += c;
  }
  return text;
}

template <class Make>
json fitted(std::size_t room, Make make) {
  for (double share = 1;;) {
    json section = make(share);
    const std::size_t size = escaped(section).size();
    if (size <= room) return section;
    if (share == 0) return nullptr;
    share *= std::min(0.7, double(room) / double(size));
    if (share < 1e-3) share = 0;
  }
}

json findings_section(const std::vector<Finding>& findings, double share) {
  json list = json::array();
  for (const Finding& finding : findings) {
    if (double(list.size()) > most_drawn_findings * share) break;
    json entry = {{"title", clipped(finding.title)},
                  {"message", clipped(finding.message, longest_message)},
                  {"advice", clipped(finding.advice, longest_message)},
                  {"places", json::array()}};
    for (const protocol::Location& at : finding.locations) entry["places"].push_back(place_of(at));
    if (const auto size = finding.size) entry["size"] = *size;
    if (!finding.shape.empty()) entry["shape"] = finding.shape;
    if (const auto mismatch = finding.mismatch)
      entry.update(
          {{"expected", clipped(mismatch->expected)}, {"found", clipped(mismatch->found)}});
    list.push_back(entry);
  }
  return {{"list", list}, {"left_out", findings.size() - list.size()}};
}

json gathers_of(const RecordedCall& recorded, double share) {
  json gathers = json::array();
  for (const judge::Gather& gather : recorded.call.gathers) {
    if (double(gathers.size()) > most_gathers * share) break;
    json entry = {{"buffer", clipped(gather.buffer, 40)},
                  {"capacity", gather.capacity},
                  {"pieces", json::array()}};
    for (const judge::Gather::Piece& piece : gather.pieces)
      entry["pieces"].push_back(
          {{"count", piece.count}, {"displacement", piece.displacement}, {"sent", piece.sent}});
    for (const protocol::Location& at : recorded.program->locate({gather.site}))
      entry["place"] = place_of(at);
    gathers.push_back(entry);
  }
  return gathers;
}

// What the host did, in the first call and in each that went differently.
json calls_section(const Scene& scene, double share) {
  json calls = json::array();
  std::set<std::string> seen;
  for (const RecordedCall& recorded : scene.calls) {
    const judge::Call& call = recorded.call;
    std::string course = call.gathers.empty() ? "" : std::to_string(call.size);
    for (const judge::Event& event : call.timeline)
      course += fmt::format("{} {};", event.name, event.error);
    if (double(calls.size()) > most_calls * share || !seen.insert(course).second) continue;
    const double events = most_events * share / (calls.empty() ? 1 : most_calls);
    const json gathers = gathers_of(recorded, share);
    calls.push_back({{"size", call.size},
                     {"launches", call.launches.size()},
                     {"timeline", timeline_section(recorded, std::size_t(events))},
                     {"gathers", gathers},
                     {"gathers_left_out", call.gathers.size() - gathers.size()}});
  }
  return calls;
}

json time_of(const Rung::Time& time) {
  if (!time.us) return {{"why_none", time.why_none}};
  return {{"us", *time.us}, {"estimated", time.estimated}, {"size", time.size}};
}

json ladder_section(const std::vector<Rung>& ladder) {
  json rungs = json::array();
  for (const Rung& rung : ladder) {
    rungs.push_back(
        {{"lesson", rung.lesson}, {"title", rung.title}, {"reference", time_of(rung.reference)}});
    if (rung.own) rungs.back()["own"] = time_of(*rung.own);
  }
  return rungs;
}

json bench_section(const Benchmarked& bench) try {
  json sweep = json::parse(bench.json).at("lessons").at(0);
  for (json& time : sweep.at("times")) time.erase("samples");
  sweep["is_current"] = bench.is_current;
  return sweep;
} catch (const json::exception&) {
  return json::object();
}

json profile_section(judge::CallProfile profile, double share) {
  const std::size_t all = profile.kernels.size();
  std::ranges::stable_sort(profile.kernels, std::greater{}, &judge::KernelProfile::total_us);
  profile.kernels.resize(std::min(all, std::size_t(most_kernels * share)));
  json section = profile_json(profile);
  section["left_out"] = all - profile.kernels.size();
  return section;
}

json lesson_section(const judge::Verdict& verdict) {
  constexpr std::array statuses{"unchecked", "passed", "failed"};
  json rows = json::array();
  for (const judge::Row& row : verdict.rows) {
    const std::string& summary = row.findings.empty() ? row.summary : row.findings[0].title;
    rows.push_back(
        {{"status", statuses.at(row.status)}, {"summary", clipped(summary, longest_message)}});
  }
  json remarks = json::array();
  for (const std::string& remark : verdict.remarks)
    remarks.push_back(clipped(remark, longest_message));
  return {{"number", verdict.lesson},
          {"title", verdict.title},

          {"passed", verdict.exit_status() == judge::passed},
          {"has_solution", !verdict.debrief.empty()},
          {"card", verdict.environment.card},
          {"rows", rows},
          {"remarks", remarks}};
}

}  // namespace

std::string clipped(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;  // Not within a character.
  return std::string(text.substr(0, bytes)) + "…";
}

json place_of(const protocol::Location& location) {
  return {{"file", clipped(location.file)},
          {"line", location.line},
          {"text", clipped(location.text)},
          {"label", clipped(location.label)}};
}

std::vector<Finding> findings_of(const Scene& scene) {
  using judge::Row;
  std::vector<Finding> findings;
  std::optional<Finding> obstacle;
  if (scene.run) {
    findings = scene.run->findings;
    obstacle = scene.run->obstacle;
  }
  if (scene.verdict) {
    // In the terminal's order, since a wrong answer points to "the fault below".
    for (const judge::Row& row : scene.verdict->rows)
      std::ranges::copy(row.findings, std::back_inserter(findings));
    obstacle = scene.verdict->obstacle;
  }
  if (obstacle) findings.insert(findings.begin(), *obstacle);
  return findings;
}

std::vector<Finding> notes_of(const Scene& scene) {
  if (scene.verdict) return scene.verdict->notes;
  return scene.run ? scene.run->notes : std::vector<Finding>{};
}

std::string to_page(const Scene& scene) {
  const auto blocks = [&](double share) {
    json both = {{"own", json::array()}, {"solution", json::array()}};
    if (!scene.calls.empty()) both["own"] = blocks_section(scene.calls[0].call.recording, share);
    if (scene.solution) both["solution"] = blocks_section(scene.solution->call.recording, share);
    return both;
  };
  json data = {
      {"file", clipped(scene.file)},
      {"findings",
       fitted(room_for_findings,
              [&](double share) { return findings_section(findings_of(scene), share); })},
      {"notes", fitted(room_for_notes,
                       [&](double share) { return findings_section(notes_of(scene), share); })},
      {"source",
       fitted(room_for_source, [&](double share) { return source_section(scene, share); })},
      {"code", fitted(room_for_code, [&](double share) { return code_section(scene, share); })},
      {"blocks", fitted(room_for_blocks, blocks)},
      {"races", fitted(room_for_races, [&](double) { return races_section(scene); })},
      {"calls", fitted(room_for_calls, [&](double share) { return calls_section(scene, share); })},
      {"ladder", ladder_section(scene.ladder)}};
  if (scene.verdict || scene.run)
    data["profile"] = fitted(room_for_profile, [&](double share) {
      return profile_section(scene.verdict ? scene.verdict->profile : scene.run->profile, share);
    });
  if (scene.bench) data["bench"] = bench_section(*scene.bench);
  if (scene.verdict) data["lesson"] = lesson_section(*scene.verdict);
  if (scene.run && scene.run->program_status) data["status"] = *scene.run->program_status;

  constexpr std::string_view marker = "@DATA@";
  std::string page = page_template;
  return page.replace(page.find(marker), marker.size(), escaped(data));
}

std::string to_perfetto(const Scene& scene) {
  const json trace = scene.calls.empty() ? json{{"traceEvents", json::array()}}
                                         : timeline_section(scene.calls[0], SIZE_MAX);
  return escaped(trace) + "\n";
}

}  // namespace lab::report
