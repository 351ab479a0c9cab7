#include "runtime/reporter.hpp"

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "runtime/guard.hpp"
#include "runtime/report.hpp"

namespace lab::runtime {
namespace {

using nlohmann::json;
using protocol::Counts;

constexpr int deepest_stack = 128;

struct Binary {
  std::uintptr_t bias = 0;
  std::uintptr_t end = 0;
  std::uintptr_t known_address = 0;
};
Binary program;

void report(const char* key, const json& value) {
  write_report(json{{key, value}}.dump(-1, ' ', false, json::error_handler_t::replace) + "\n");
}

[[noreturn]] void stop(const char* key, const json& value) {
  std::fflush(stdout);
  report(key, value);
  _exit(unsupported_status);
}

std::string feature_of(std::string_view function) {
  constexpr std::array<std::pair<const char*, const char*>, 9> features{
      {{"Texture", "textures"},
       {"ChannelDesc", "textures"},
       {"Array", "textures"},
       {"Surface", "surfaces"},
       {"Graphics", "graphics"},
       {"Graph", "graphs"},
       {"Capture", "graphs"},
       {"_pt", "per-thread default streams"},
       {"Peer", "several GPUs"}}};
  for (const auto& [sign, feature] : features)
    if (function.find(sign) != std::string_view::npos) return std::string(feature) + ": ";
  return "";
}

json counts_to_json(const Counts& counts, bool with_zeros) {
  json object = json::object();
  for (const Counts::Field& field : Counts::fields())
    if (with_zeros || counts.*field.value != 0)
      object[std::string(field.name)] = counts.*field.value;
  return object;
}

}  // namespace

int report_descriptor() {
  static const int descriptor = [] {
    const char* text = std::getenv(report_variable);
    return text ? int(std::strtol(text, nullptr, 10)) : STDERR_FILENO;
  }();
  return descriptor;
}

void set_program(const void* address_within) {
  if (program.end != 0) return;
  program.known_address = reinterpret_cast<std::uintptr_t>(address_within);
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void*) {
        bool found = false;
        std::uintptr_t end = 0;
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          const std::uintptr_t start = info->dlpi_addr + segment.p_vaddr;
          found |= program.known_address - start < segment.p_memsz;
          end = std::max(end, start + segment.p_memsz);
        }
        if (found) program = {info->dlpi_addr, end, program.known_address};
        return int(found);
      },
      nullptr);
}

std::optional<std::uintptr_t> offset_in_program(std::uintptr_t address) {
  if (address < program.bias || address >= program.end) return std::nullopt;
  return address - program.bias;
}

sim::HostStack host_stack(std::uintptr_t interrupted_at) {
  std::array<void*, deepest_stack> frames;
  const int depth = backtrace(frames.data(), deepest_stack);
  sim::HostStack stack;
  // A return address may already belong to the next line; the byte before is in the call.
  for (int i = 0; i < depth; ++i) {
    const auto frame = reinterpret_cast<std::uintptr_t>(frames[i]);
    if (const auto offset = offset_in_program(frame - (frame != interrupted_at)))
      stack.push_back(*offset);
  }
  return stack;
}

json to_json(const analyses::Site& site) {
  json lines = json::array();
  for (const sim::SourceLine& line : site.lines) lines.push_back({line.file, line.line});
  return {{"label", site.label}, {"lines", lines}, {"addresses", site.addresses}};
}

void write_report(std::string_view line) {
  while (!line.empty()) {
    guard::set_reporting(true);
    const ssize_t written = write(report_descriptor(), line.data(), line.size());
    guard::set_reporting(false);
    if (written < 0 && errno != EINTR) return;
    line.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void report_finding(const analyses::Finding& finding) {
  json sites = json::array();
  for (const analyses::Site& site : finding.sites) sites.push_back(to_json(site));
  report("finding", {{"kind", finding.kind},
                     {"title", finding.title},
                     {"message", finding.message},
                     {"advice", finding.advice},
                     {"sites", sites}});
}

void report_diagnostic(const protocol::Diagnostic& diagnostic) {
  json entry = {{"id", diagnostic.id},
                {"advice", diagnostic.advice},
                {"arguments", diagnostic.arguments},
                {"sites", json::array()}};
  for (const analyses::Site& site : diagnostic.sites) entry["sites"].push_back(to_json(site));
  if (const auto& element = diagnostic.element)
    entry["element"] = {
        {"array", element->array}, {"index", element->index}, {"unit", element->unit}};
  report("diagnostic", entry);
}

void report_launch(const sim::Launch& launch, const analyses::Counters& counters,
                   double estimated_us, double simulation_seconds, bool with_lines) {
  json entry = {{"kernel", launch.program->name},
                {"blocks", launch.grid.volume()},
                {"threads", launch.threads()},
                {"sampled", launch.sampled},
                {"estimated_us", estimated_us},
                {"simulation_seconds", simulation_seconds},
                {"counters", counts_to_json(counters.total(), true)},
                {"lines", json::array()},
                {"site", to_json({"", {}, launch.launched_at})}};
  for (std::size_t i = 0; i < counters.by_source().size(); ++i) {
    const Counts& counts = counters.by_source()[i];
    if (counts.warp_instructions == 0) continue;
    const sim::Source& source = launch.program->sources[i];
    if (source.in_library && !entry.contains("library_site"))
      entry["library_site"] = to_json({"", source.lines, launch.launched_at});
    if (with_lines)
      entry["lines"].push_back(
          {{"site", to_json({"", source.lines, {}})}, {"counters", counts_to_json(counts, false)}});
  }
  report("launch", entry);
}

void report_range(const std::string& name, double start_us, double end_us, bool closed,
                  const sim::HostStack& opened_at) {
  report("range", {{"name", name},
                   {"start_us", start_us},
                   {"end_us", end_us},
                   {"closed", closed},
                   {"site", to_json({"", {}, opened_at})}});
}

void report_call(const char* name, double start_us, double end_us, int error, bool injected) {
  report("event", {{"kind", "call"},
                   {"name", name},
                   {"start_us", start_us},
                   {"end_us", end_us},
                   {"site", to_json({"", {}, host_stack()})},
                   {"error", error},
                   {"injected", injected}});
}

void report_work(const Work& work, double took_us, double awaited_us) {
  const bool is_kernel = work.name.starts_with(Work::kernel_prefix);
  report("event", {{"kind", is_kernel ? "kernel" : "work"},
                   {"name", work.name.substr(is_kernel ? Work::kernel_prefix.size() : 0)},
                   {"start_us", work.started_at},
                   {"end_us", work.started_at + took_us},
                   {"site", to_json({"", {}, work.queued_from})},
                   {"stream", work.stream},
                   {"bytes", work.bytes},
                   {"engine", Work::engine_names[work.engine]},
                   {"pageable", work.pageable},
                   {"queued_us", work.queued_at},
                   {"awaited_us", awaited_us}});
}

void report_recorded(const json& entry) { report("recorded", entry); }

void report_unsupported(const std::string& what, const analyses::Site& site) {
  stop("unsupported", {{"what", what}, {"site", to_json(site)}});
}

void report_limit(const std::string& what, const std::string& advice, const analyses::Site& site) {
  stop("limit", {{"what", what}, {"advice", advice}, {"site", to_json(site)}});
}

}  // namespace lab::runtime

// What every function of the real runtime that this one lacks comes to.
extern "C" void labUnsupported(const char* function) {
  using namespace lab::runtime;
  report_unsupported(feature_of(function) + "the runtime function " + function,
                     {"", {}, host_stack()});
}
