// Writes the report that protocol/report.hpp describes.
#pragma once

#include <string>
#include <string_view>

#include "protocol/debug.hpp"
#include "protocol/project.hpp"
#include "protocol/report.hpp"

namespace lab::runtime {

bool is_in_project();  // Under `lab exec`.
int report_descriptor();
std::string line_of(const protocol::Report& message);
void write_report(std::string_view line);  // Safe in a signal handler.

void wait_until_read();  // Likewise. It waits only in a project.

void notify(const protocol::Notice& notice);
std::string ask(const protocol::Notice& question);
protocol::debug::Sources ask_for_sources(const protocol::debug::SourcesWanted& wanted);
std::string read_line(int descriptor);  // From one who sends no more until it is answered.
void report(const protocol::Report& message);
[[noreturn]] void stop(const protocol::Report& why);            // With no verdict on the program.
[[noreturn]] void report_unsupported(const std::string& what);  // At the call in progress.

}  // namespace lab::runtime
