#include "report/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "cli/output.hpp"
#include "cli/pictures/commands.hpp"
#include "cli/pictures/recorded_check.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using judge::Call;
using judge::RecordOptions;
using support::UsageError;
using Block = judge::Recording::Block;

constexpr std::uint64_t turns_of_a_block = 12;
constexpr std::uint64_t turns_of_a_thread = 64;
constexpr std::uint64_t turns_without_end = 6;
constexpr std::size_t large_enough = 100'000;
constexpr std::size_t largest_size = 1'000'000;
constexpr std::size_t most_faults = 3;

bool reaches_line(const Call& call) {
  return std::ranges::any_of(call.recording.blocks,
                             [](const Block& block) { return !block.moves.empty(); });
}

// Best is a call in which the watched threads go wrong on the watched line.
int usefulness(const Call& call) {
  const auto goes_wrong = [](const Block& block) {
    return std::ranges::any_of(block.moves, &judge::Recording::Move::refused);
  };
  return int(!call.recording.blocks.empty()) + int(reaches_line(call)) +
         int(std::ranges::any_of(call.recording.blocks, goes_wrong));
}

std::string line_of(const RecordOptions& record) {
  const std::string text = support::normalise_source(support::read_file(record.file).value_or(""));
  const std::vector<std::string_view> lines = support::split_lines(text);
  if (record.line == 0 || record.line > lines.size())
    throw UsageError(fmt::format("There is no line {}: {} has {} lines.", record.line,
                                 report::printable(support::shown_path(record.file)),
                                 lines.size()));
  return std::string(support::trim(lines[record.line - 1]));
}

std::string lines_that_run(const RecordedCall& recorded_call, const RecordOptions& record) {
  std::set<unsigned> lines;
  for (const judge::Launch& launch : recorded_call.call.launches)
    for (const judge::Launch::Line& line : launch.lines)
      for (const protocol::Location& at : recorded_call.program->locate({line.site}))
        if (at.file == support::shown_path(record.file)) lines.insert(at.line);
  if (lines.empty()) return "No line of this file runs in a kernel.";
  return fmt::format("Threads run these lines: {}.", fmt::join(lines, ", "));
}

// Says why there is nothing to show, if so.
void require_block(const RecordedCheck& recorded, const RecordedCall* recorded_call,
                   const Watched& request) {
  const auto any_call = [&](const CallTest& test) {
    return std::ranges::any_of(recorded.calls, test, &RecordedCall::call);
  };
  if (recorded_call && !recorded_call->call.recording.blocks.empty()) return;
  if (!recorded_call || !any_call([](const Call& call) { return !call.launches.empty(); }))
    throw UsageError(fmt::format(
        "No kernel was launched, and trace follows only the threads of kernels. For what the host "
        "does, try: ./lab show {}",
        request.is_program() ? report::shell_word(request.program.files[0])
                             : recorded.verdict.lesson));
  if (any_call([](const Call& call) { return call.recording.line_has_code; }))
    throw UsageError(recorded.why_no_block(request.record));
  throw UsageError(
      fmt::format("Line {} has no code that a thread runs: it may be a comment, a declaration or "
                  "host code.\n{}",
                  request.record.line, lines_that_run(*recorded_call, request.record)));
}

std::string trace_text(const Call& call, const Watched& request, bool turns_given,
                       const report::Style& style) {
  const RecordOptions& record = request.record;
  std::string text = report::wrap(
      fmt::format("{}A row has a warp's 32 lanes: # is active, . is "
                  "not{}",
                  request.is_program() ? ""
                                       : fmt::format("In the check's call with n = {}. ",
                                                     support::grouped(call.size)),
                  record.thread.empty()
                      ? ". Values are of the first active lanes and the last; --thread T gives "
                        "any one thread's."
                      : ", and T is your thread."),
      0, style.width);
  text += "\n";
  for (const Block& block : call.recording.blocks)
    text +=
        "\n" + report::to_text(
                   block, block.endless && !turns_given ? turns_without_end : record.turns, style);
  const Block& last = call.recording.blocks.back();
  const auto later = std::uint64_t(std::ranges::count(call.launches | std::views::drop(last.launch),
                                                      last.kernel, &judge::Launch::kernel));
  if (later != 0)
    text += fmt::format("\nNot shown: {} later launch{} of this kernel.\n", support::grouped(later),
                        later == 1 ? "" : "es");
  if (!call.faults.empty())
    text += fmt::format("\nThe simulator finds this in the same {}:\n",
                        request.is_program() ? "run" : "call");
  std::vector<protocol::Finding> shown;
  for (const protocol::Finding& fault : call.faults) {
    const auto is_twin = [&](const protocol::Finding& other) { return same_mistake(fault, other); };
    if (shown.size() == most_faults || std::ranges::any_of(shown, is_twin)) continue;
    shown.push_back(fault);
    text += report::to_text(fault, style);
  }
  return text;
}

// Returns the watched line's text.
std::string prepare_trace(RecordOptions& record, const std::filesystem::path& file) {
  record.file = file;
  if (record.turns == 0)
    record.turns = record.thread.empty() ? turns_of_a_block : turns_of_a_thread;
  return line_of(record);
}

int print_trace(const RecordedCheck& recorded, const RecordedCall* recorded_call,
                const Watched& request, const std::string& line, bool turns_given) {
  require_block(recorded, recorded_call, request);
  fmt::print("{}:{}    {}\n{}", report::printable(request.record.file.filename().string()),
             request.record.line, report::printable(line),
             trace_text(recorded_call->call, request, turns_given, style_for(stdout)));
  return judge::passed;
}

int trace_program(Watched request) {
  const bool turns_given = request.record.turns != 0;
  const std::filesystem::path file =
      support::full_path(request.file.value_or(request.program.files[0]));
  support::require_source(file);
  const std::string line = prepare_trace(request.record, file);
  report::Scene scene;
  const judge::Run run = record_program(request, scene);
  support::pass_on_interrupt();
  const RecordedCheck recorded{{}, scene.calls};
  const bool has_block = !scene.calls.empty() && !scene.calls[0].call.recording.blocks.empty();
  if (has_block || (run.program_status && (run.launch_count != 0 || run.findings.empty())))
    return print_trace(recorded, recorded.calls.data(), request, line, turns_given);
  fmt::print("There is nothing to trace, because no kernel got as far as that line.\n");
  for (const protocol::Finding& finding : run.findings)
    fmt::print("{}", report::to_text(finding, style_for(stdout)));
  fmt::print("{}", report::closing_text(run, style_for(stdout)));
  return run.exit_status();
}

}  // namespace

int trace(Watched request) {
  const Unoptimised unoptimised;
  if (request.is_program()) return trace_program(std::move(request));
  course::Lesson lesson = course::find_lesson(request.lesson);
  std::erase_if(lesson.suites,
                [](const course::Lesson::Suite& suite) { return suite.row == judge::Row::time; });
  RecordOptions& record = request.record;
  const bool turns_given = record.turns != 0;
  const std::string line = prepare_trace(record, file_of(request, lesson));
  const RecordedCheck recorded =
      record_check(lesson, {record.file, request.seed, false}, record, [&](const Call& call) {
        if (request.size) return call.size == request.size;
        const bool settled = reaches_line(call) || !call.recording.line_has_code;
        return call.size >= (settled ? large_enough : largest_size) && !call.launches.empty();
      });
  const report::Style style = style_for(stdout);
  const RecordedCall* recorded_call = recorded.pick(request.size, usefulness);
  const bool launched = recorded_call && !recorded_call->call.launches.empty();
  if (!launched && (recorded.verdict.obstacle || (!recorded_call && recorded.verdict.failed()) ||
                    (recorded_call && !recorded_call->call.finished))) {
    fmt::print("There is nothing to trace, because no kernel ran.\n\n{}",
               report::to_text(recorded.verdict, style));
    return recorded.verdict.exit_status();
  }
  return print_trace(recorded, recorded_call, request, line, turns_given);
}

}  // namespace lab::cli
