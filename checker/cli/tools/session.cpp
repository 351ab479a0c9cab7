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

ToolSession::ToolSession(const Subject& subject, Tool tool) : tool_(std::move(tool)) {
  std::string name;
  if (subject.is_program()) {
    if (subject.file) throw support::UsageError("--file goes with a lesson.");
    options_ = checked(subject.program);
    for (const std::string& file : subject.program.files)
      subject_ += (subject_.empty() ? "" : " ") + report::shell_word(file);
    name = fs::path(toolchain::Staging{options_.files[0], {}}.name()).stem();
  } else {
    const course::Lesson& lesson = lesson_.emplace(course::find_lesson(subject.lesson));
    options_.files = {file_of(subject, lesson)};
    subject_ = lesson.number;
    name = "lesson" + lesson.number;
    example_ = lesson.example;
    if (!example_)
      throw support::UsageError(
          fmt::format("Lesson {0} has no kernel for {1} to look at. Try: ./lab show {0}",
                      lesson.number, tool_.name));
  }
  program_ = support::shown_path(tools_folder() / name);
  // A guess, for the command that is shown where the tool cannot run.
  for (const fs::path& file : options_.files)
    starts_the_profiler_ |=
        support::read_file(file).value_or("").find("cudaProfilerStart") != std::string::npos;
}

std::string ToolSession::checking_command() const {
  return fmt::format("./lab {} {}", lesson_ ? "check" : "run", subject_);
}

Words ToolSession::with_program(Words arguments) const {
  arguments.push_back(program_);
  arguments.insert(arguments.end(), options_.arguments.begin(), options_.arguments.end());
  return arguments;
}

std::string ToolSession::copy_of(std::size_t file) const {
  return file == 0 ? program_ : fmt::format("{}-{}", program_, file + 1);
}

Words ToolSession::build_command() const {
  const toolchain::CompileOptions& how = options_.compile;
  Words command{"nvcc", fmt::format("-std=c++{}", how.standard.value_or(20)), "--extended-lambda",
                "-arch=native"};
  command.insert(command.end(), tool_.flags.begin(), tool_.flags.end());
  if (how.relocatable) command.emplace_back("-rdc=true");
  if (how.fast_math) command.emplace_back("--use_fast_math");
  if (how.device_debug && std::ranges::count(command, "-G") == 0) command.emplace_back("-G");
  for (const std::string& define : how.defines) command.push_back("-D" + define);
  for (const fs::path& folder : how.include_folders)
    command.push_back("-I" + support::shown_path(folder));
  for (std::size_t i = 0; i < options_.files.size(); ++i) {
    const fs::path& file = options_.files[i];
    const bool is_copied = !nvcc_can_read(file);
    const std::string source =
        is_copied ? copy_of(i) + file.extension().string() : support::shown_path(file);
    if (is_copied) command.push_back("-I" + copy_of(i) + ".headers");
    if (example_)
      command.insert(command.end(), {"-include", source, support::shown_path(*example_)});
    else if (options_.files.size() == 1)
      command.insert(command.end(), {"-x", "cu", source});
    else
      command.push_back(source);
  }
  for (const std::string& library : how.libraries) command.push_back("-l" + library);
  command.insert(command.end(), {"-o", program_});
  return command;
}

bool ToolSession::says_what_is_missing(const Words& typical_arguments) const {
  std::string missing;
  if (std::string why_not;
      !(lesson_ ? course::card_for(*lesson_, why_not) : judge::find_card(why_not)))
    missing = fmt::format("{} needs a GPU: {}.\n", tool_.name, why_not);
  if (!toolchain::find_program(tool_.name))
    missing += fmt::format("{} is not installed. {}\n", tool_.name, tool_.source);
  if (missing.empty()) return false;
  say(missing + "\nOn a machine that has both, the lab would run:");
  show(build_command());
  show(joined(tool_.name, typical_arguments));
  say("\nOn the simulator, use: " +
      fmt::format(fmt::runtime(tool_.instead), subject_, lesson_ ? "check" : "run"));
  return true;
}

// The lesson's own check comes first, because it gives up on an endless loop much sooner.
std::optional<int> ToolSession::try_on_simulator() {
  say("First on the simulator, to make sure that every kernel ends.");
  const std::string frozen = fmt::format(
      "This is not sent to the GPU, where it could freeze your display. Find the cause with: ./lab "
      "debug {} --no-gpu",
      subject_);
  const std::string unsure =
      "The simulator cannot tell whether this ends, so it is not sent to the GPU.";
  const judge::Verdict verdict =
      lesson_ ? course::check(*lesson_, {options_.files[0], 0, false}) : judge::Verdict{};
  support::pass_on_interrupt();
  if (const auto* loop = endless(verdict.rows[judge::Row::faults].findings))
    return refuse(*loop, frozen, judge::not_passed);
  if (verdict.obstacle) return refuse(*verdict.obstacle, unsure, judge::not_judged);

  const auto on_call = [this](const judge::Call& call, const toolchain::Program& program) {
    options_.compile.standard = program.target().standard;
    options_.compile.relocatable = program.target().relocatable;
    starts_the_profiler_ =
        std::ranges::count(call.timeline, "cudaProfilerStart", &judge::Event::name) != 0;
    has_ranges_ = !call.ranges.empty();
  };
  const auto run_with = [&](const std::string& epilogue) {
    judge::RunOptions options = options_;
    options.compile.epilogue = epilogue;
    options.listener = {{}, on_call};
    options.unattended = true;
    const judge::Run run = judge::run_program(options, [](const protocol::Finding&) {});
    support::pass_on_interrupt();
    return run;
  };
  judge::Run run = run_with(support::read_file(example_.value_or("")).value_or(""));
  if (example_ && !run.program_status && !run.obstacle) {
    if (judge::Run alone = run_with(""); alone.program_status) {
      run = std::move(alone);
      example_.reset();
    }
  }
  if (run.obstacle) return refuse(*run.obstacle, unsure, judge::not_judged);
  if (const auto* loop = endless(run.findings)) return refuse(*loop, frozen, judge::not_passed);
  if (!run.program_status)
    return refuse(run.findings.at(0), "Mend that first: " + checking_command(), judge::not_passed);
  return std::nullopt;
}

std::optional<int> ToolSession::prepare(const Words& typical_arguments) {
  if (says_what_is_missing(typical_arguments)) return judge::not_judged;
  if (const auto status = try_on_simulator()) return status;
  fs::create_directories(tools_folder());
  for (std::size_t i = 0; i < options_.files.size(); ++i) {
    const fs::path& file = options_.files[i];
    if (nvcc_can_read(file)) continue;
    support::write_file(copy_of(i) + file.extension().string(),
                        support::normalise_source(support::read_file(file).value_or("")));
    fs::remove(copy_of(i) + ".headers");
    fs::create_directory_symlink(file.parent_path(), copy_of(i) + ".headers");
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
