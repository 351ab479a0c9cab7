#include "report/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "protocol/counters.hpp"
#include "report/profile.hpp"

namespace lab::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format = 1;
constexpr std::array status_names{"unchecked", "passed", "failed"};

Json describe(const protocol::Finding& finding) {
  Json locations = Json::array();
  for (const protocol::Location& location : finding.locations)
    locations.push_back({{"file", location.file},
                         {"line", location.line},
                         {"text", location.text},
                         {"label", location.label}});
  Json entry{{"id", finding.stable_id()},  {"kind", finding.kind},     {"title", finding.title},
             {"message", finding.message}, {"advice", finding.advice}, {"locations", locations}};
  if (finding.size) entry["size"] = *finding.size;
  if (!finding.shape.empty()) entry["shape"] = finding.shape;
  if (finding.mismatch) {
    entry["expected"] = finding.mismatch->expected;
    entry["found"] = finding.mismatch->found;
  }
  return entry;
}

Json describe(const std::vector<protocol::Finding>& findings) {
  Json entries = Json::array();
  for (const protocol::Finding& finding : findings) entries.push_back(describe(finding));
  return entries;
}

Json describe(const judge::Timing& timing) {
  return {{"estimated", timing.estimated},
          {"size", timing.size},
          {"us", timing.us},
          {"solution_us", timing.solution_us},
          {"ratio", timing.ratio()},
          {"gb_per_s", timing.gb_per_s()},
          {"tflop_per_s", timing.flops > 0 ? Json(timing.tflop_per_s()) : Json()},
          {"percent_of_peak", timing.percent_of_peak()},
          {"samples", timing.samples},
          {"solution_samples", timing.solution_samples}};
}

Json describe(const std::vector<judge::Launch>& launches) {
  Json entries = Json::array();
  for (const judge::Launch& launch : launches) {
    Json entry{{"kernel", launch.kernel},
               {"blocks", launch.blocks},
               {"threads", launch.threads},
               {"sampled", launch.sampled},
               {"estimated_us", launch.estimated_us},
               {"simulation_seconds", launch.simulation_seconds},
               {"registers", launch.registers},
               {"spill_bytes", launch.spill_bytes},
               {"occupancy", launch.occupancy},
               {"limiter", launch.limiter},
               {"limit", words_for(protocol::tightest(launch.limits)).id}};
    for (const auto& [name, count] : launch.counters) entry[name] = std::llround(count);
    entries.push_back(entry);
  }
  return entries;
}

Json describe(const judge::CallProfile& profile) {
  return profile.kernels.empty() ? Json() : Json(profile_json(profile));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const judge::Environment& environment) {
  return {{"gpu", text_or_null(environment.card)},
          {"why_no_gpu", text_or_null(environment.why_no_card)},
          {"cuda", environment.cuda}};
}

Json describe(const judge::Sweep& sweep) {
  Json entrants = Json::array();
  for (const judge::Sweep::Entrant& entrant : sweep.entrants)
    entrants.push_back({{"name", entrant.name},
                        {"role", judge::Sweep::role_names[entrant.role]},
                        {"left_out", text_or_null(entrant.why_absent)}});
  Json times = Json::array();
  for (const judge::Sweep::Point& point : sweep.points) {
    const std::optional<double> peer_us = sweep.peer_us(point);
    for (std::size_t i = 0; i < point.times.size(); ++i) {
      const std::optional<judge::Timing>& time = point.times[i];
      if (!time) continue;
      Json& entry = times.emplace_back(describe(*time));
      for (const char* key : {"solution_us", "ratio", "solution_samples"}) entry.erase(key);
      entry.update({{"entrant", sweep.entrants[i].name},
                    {"label", point.label},
                    {"series", point.series},
                    {"spread", time->estimated ? Json() : Json(judge::spread(time->samples))},
                    {"against_peer", peer_us ? Json(*peer_us / time->us) : Json()}});
    }
  }
  return {{"lesson", sweep.lesson},
          {"title", sweep.title},
          {"file", sweep.file},
          {"seed", sweep.seed},
          {"exit_status", int{sweep.exit_status()}},
          {"environment", describe(sweep.environment)},
          {"entrants", entrants},
          {"times", times},
          {"could_not_judge", sweep.obstacle ? describe(*sweep.obstacle) : Json()}};
}

// A learner's text need not be valid UTF-8.
std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const judge::Verdict& verdict) {
  Json rows = Json::array();
  Json findings = Json::array();
  for (std::size_t i = 0; i < verdict.rows.size(); ++i) {
    const judge::Row& row = verdict.rows[i];
    const bool titled = !row.findings.empty() && (i != judge::Row::time || row.summary.empty());
    rows.push_back({{"name", judge::Row::names[i]},
                    {"status", status_names[row.status]},
                    {"graded", row.graded},
                    {"summary", titled ? row.findings[0].title : row.summary}});
    for (const protocol::Finding& finding : row.findings) {
      findings.push_back(describe(finding));
      findings.back()["row"] = judge::Row::names[i];
    }
  }
  return dump({{"format", format},
               {"exit_status", int{verdict.exit_status()}},
               {"lesson", verdict.lesson},
               {"title", verdict.title},
               {"file", verdict.file},
               {"seed", verdict.seed},
               {"environment", describe(verdict.environment)},
               {"rows", rows},
               {"findings", findings},
               {"notes", describe(verdict.notes)},
               {"time", verdict.timing ? describe(*verdict.timing) : Json()},
               {"launches", describe(verdict.launches)},
               {"profile", describe(verdict.profile)},
               {"output", verdict.output.text},
               {"remarks", verdict.remarks},
               {"could_not_judge", verdict.obstacle ? describe(*verdict.obstacle) : Json()}});
}

std::string to_json(const judge::Run& run) {
  Json ranges = Json::array();
  for (const judge::Range& range : run.ranges)
    ranges.push_back({{"name", range.name},
                      {"start_us", range.start_us},
                      {"end_us", range.end_us},
                      {"closed", range.closed}});
  Json launches = describe(run.launches);
  for (Json& launch : launches) {
    if (!run.knows_spills) launch["spill_bytes"] = nullptr;
    if (!run.fast) continue;
    launch["estimated_us"] = launch["limit"] = nullptr;
    for (const auto& counter : protocol::counter_names) launch[std::string(counter)] = nullptr;
  }
  return dump({{"format", format},
               {"exit_status", int{run.exit_status()}},
               {"program_exit_status", run.program_status ? Json(*run.program_status) : Json()},
               {"file", text_or_null(run.file)},
               {"command", run.project ? Json(run.project->command) : Json()},
               {"programs", run.project ? Json(run.project->programs) : Json()},
               {"environment", describe(run.environment)},
               {"findings", describe(run.findings)},
               {"notes", describe(run.notes)},
               {"ignored", describe(run.ignored)},
               {"launches", launches},
               {"profile", describe(run.profile)},
               {"ranges", ranges},
               {"not_checked", run.fast ? Json(judge::Run::left_out_when_fast) : Json::array()},
               {"could_not_judge", run.obstacle ? describe(*run.obstacle) : Json()}});
}

std::string to_json(const std::vector<judge::Sweep>& sweeps) {
  Json lessons = Json::array();
  for (const judge::Sweep& sweep : sweeps) lessons.push_back(describe(sweep));
  return dump({{"format", format}, {"lessons", lessons}});
}

}  // namespace lab::report
