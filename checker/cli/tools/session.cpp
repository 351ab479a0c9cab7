#include "cli/tools/session.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "config.hpp"
#include "course/grading/check.hpp"
#include "judge/card.hpp"
#include "report/layout.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/search_path.hpp"

namespace lab::cli {
namespace {

namespace fs = std::filesystem;

constexpr support::Limits tool_limits{.seconds = 600};

fs::path tools_folder() { return fs::path(config::build) / "tools"; }

Words joined(const std::string& first, Words rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

void show(const Words& command) {
  std::string line = "\n$";
  for (const std::string& word : command) line += " " + report::shell_word(word);
  fmt::print("{}\n", report::printable(line));
  std::fflush(stdout);
}

support::Finished show_and_run(const std::string& program, Words command) {
  show(command);
  command[0] = program;
  const support::Finished finished = support::run({command}, tool_limits);
  fmt::print("{}", report::printable(finished.output));
  return finished;
}

// nvcc passes names through a shell, and reads only UTF-8.
bool nvcc_can_read(const fs::path& file) {
  const std::string bytes = support::read_file(file).value_or("");
  return support::shown_path(file).find_first_of("$`\"\\,\n") == std::string::npos &&
         support::normalise_source(bytes) == bytes;
}

const protocol::Finding* endless(const std::vector<protocol::Finding>& findings) {
  const auto found = std::ranges::find(findings, "timeout", &protocol::Finding::kind);
  return found != findings.end() ? &*found : nullptr;
}

int refuse(const protocol::Finding& why, const std::string& consequence, int status) {
  fmt::print("{}\n", report::to_text(why, style_for(stdout)));
  say(consequence);
  return status;
}

}  // namespace

void say(const std::string& paragraph) {
  fmt::print("{}\n", report::wrap(report::printable(paragraph), 0, style_for(stdout).width));
  std::fflush(stdout);
}

ToolSession::ToolSession(const Subject& subject, Tool tool)
    : lesson_(course::find_lesson(subject.lesson)),
      file_(file_of(subject, lesson_)),
      tool_(std::move(tool)),
      program_(support::shown_path(tools_folder() / ("lesson" + lesson_.number))),
      example_(lesson_.example) {
  if (!example_)
    throw support::UsageError(
        fmt::format("Lesson {0} has no kernel for {1} to look at. Try: ./lab show {0}",
                    lesson_.number, tool_.name));
  // A guess, for the command that is shown where the tool cannot run.
  starts_the_profiler_ =
      support::read_file(file_).value_or("").find("cudaProfilerStart") != std::string::npos;
}

Words ToolSession::build_command() const {
  Words command{"nvcc", "-std=c++20", "--extended-lambda", "-arch=native"};
  command.insert(command.end(), tool_.flags.begin(), tool_.flags.end());
  const bool is_copied = !nvcc_can_read(file_);
  const std::string source = is_copied ? program_ + ".cu" : support::shown_path(file_);
  if (is_copied) command.push_back("-I" + program_ + ".headers");
  if (example_)
    command.insert(command.end(), {"-include", source, support::shown_path(*example_)});
  else
    command.insert(command.end(), {"-x", "cu", source});
  command.insert(command.end(), {"-o", program_});
  return command;
}

bool ToolSession::says_what_is_missing(const Words& typical_arguments) const {
  std::string missing;
  if (std::string why_not; !judge::find_card(why_not))
    missing = fmt::format("{} needs a GPU: {}.\n", tool_.name, why_not);
  if (!toolchain::find_program(tool_.name))
    missing += fmt::format("{} is not installed. {}\n", tool_.name, tool_.source);
  if (missing.empty()) return false;
  say(missing + "\nOn a machine that has both, the lab would run:");
  show(build_command());
  show(joined(tool_.name, typical_arguments));
  say("\nOn the simulator, use: " + fmt::format(fmt::runtime(tool_.instead), lesson_.number));
  return true;
}

// The lesson's own check comes first, because it gives up on an endless loop much sooner.
std::optional<int> ToolSession::try_on_simulator() {
  say("First on the simulator, to make sure that every kernel ends.");
  const std::string frozen = fmt::format(
      "This is not sent to the GPU, where it could freeze your display. Find the cause with: ./lab "
      "trace {} --line LINE",
      lesson_.number);
  const std::string unsure =
      "The simulator cannot tell whether this ends, so it is not sent to the GPU.";
  const judge::Verdict verdict = course::check(lesson_, {file_, 0, false});
  support::pass_on_interrupt();
  if (const auto* loop = endless(verdict.rows[judge::Row::faults].findings))
    return refuse(*loop, frozen, judge::not_passed);
  if (verdict.obstacle) return refuse(*verdict.obstacle, unsure, judge::not_judged);

  const auto on_call = [this](const judge::Call& call, const toolchain::Program&) {
    starts_the_profiler_ =
        std::ranges::count(call.timeline, "cudaProfilerStart", &judge::Event::name) != 0;
    has_ranges_ = !call.ranges.empty();
  };
  const auto run_with = [&](const std::string& epilogue) {
    const judge::Run run = judge::run_program({.file = file_,
                                               .compile = {.epilogue = epilogue},
                                               .arguments = {},
                                               .listener = judge::Listener{{}, on_call},
                                               .unattended = true},
                                              [](const protocol::Finding&) {});
    support::pass_on_interrupt();
    return run;
  };
  judge::Run run = run_with(support::read_file(example_.value_or("")).value_or(""));
  if (!run.program_status && !run.obstacle) {
    if (judge::Run alone = run_with(""); alone.program_status) {
      run = std::move(alone);
      example_.reset();
    }
  }
  if (run.obstacle) return refuse(*run.obstacle, unsure, judge::not_judged);
  if (const auto* loop = endless(run.findings)) return refuse(*loop, frozen, judge::not_passed);
  if (!run.program_status)
    return refuse(run.findings.at(0),
                  fmt::format("Mend that first: ./lab check {}", lesson_.number),
                  judge::not_passed);
  return std::nullopt;
}

std::optional<int> ToolSession::prepare(const Words& typical_arguments) {
  if (says_what_is_missing(typical_arguments)) return judge::not_judged;
  if (const auto status = try_on_simulator()) return status;
  fs::create_directories(tools_folder());
  if (!nvcc_can_read(file_)) {
    support::write_file(program_ + ".cu",
                        support::normalise_source(support::read_file(file_).value_or("")));
    fs::remove(program_ + ".headers");
    fs::create_directory_symlink(file_.parent_path(), program_ + ".headers");
  }
  if (show_and_run(config::nvcc, build_command()).ending.succeeded()) return std::nullopt;
  say("\nThe program compiles for the simulator, but not for this GPU. See: ./lab doctor");
  return judge::not_judged;
}

support::Finished ToolSession::run(const Words& arguments) const {
  return show_and_run(toolchain::find_program(tool_.name).value_or(tool_.name),
                      joined(tool_.name, arguments));
}

// A debugger needs the terminal, and Ctrl-C, to itself.
void ToolSession::become(const Words& arguments) const {
  Words command = joined(tool_.name, arguments);
  show(command);
  command[0] = toolchain::find_program(tool_.name).value_or(tool_.name);
  support::become(command);
}

}  // namespace lab::cli
