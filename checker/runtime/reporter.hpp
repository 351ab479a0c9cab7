// Writes the report that report.hpp describes.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "analyses/counters.hpp"
#include "analyses/finding.hpp"
#include "runtime/queue.hpp"

namespace lab::runtime {

// Host addresses are reported only within the binary that holds this address.
void set_program(const void* address_within);
std::optional<std::uintptr_t> offset_in_program(std::uintptr_t address);
// In a signal handler, pass the instruction that the signal interrupted.
sim::HostStack host_stack(std::uintptr_t interrupted_at = 0);

nlohmann::json to_json(const analyses::Site& site);
int report_descriptor();
void write_report(std::string_view line);  // Safe in a signal handler.

void report_finding(const analyses::Finding& finding);
void report_diagnostic(const protocol::Diagnostic& diagnostic);
void report_launch(const sim::Launch& launch, const analyses::Counters& counters,
                   double estimated_us, double simulation_seconds, bool with_lines);
void report_range(const std::string& name, double start_us, double end_us, bool closed,
                  const sim::HostStack& opened_at);
void report_call(const char* name, double start_us, double end_us, int error, bool injected);
void report_work(const Work& work, double took_us, double awaited_us);
void report_recorded(const nlohmann::json& entry);
[[noreturn]] void report_limit(const std::string& what, const std::string& advice,
                               const analyses::Site& site);
[[noreturn]] void report_unsupported(const std::string& what, const analyses::Site& site);

}  // namespace lab::runtime
