#include "cli/arguments.hpp"

#include <csignal>

#include "cli/debug/subjects.hpp"
#include "cli/numbers.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "cli/study/suggestions.hpp"
#include "debugger/dap/adapter.hpp"
#include "debugger/terminal.hpp"
#include "support/files.hpp"

namespace lab::cli {
namespace {

void add_debug_options(CLI::App& command, DebugRequest& request,
                       const std::vector<std::string>& after_dashes) {
  add_lesson_or_program(command, request, after_dashes);
  command.add_flag("--no-gpu", request.no_gpu, "Use the simulator's debugger, even with a GPU");
  add_number(command, "--size", request.size,
             "Take the check's call with this n, on the simulator");
  add_number(command, "--seed", request.seed, "Take the inputs of that check, on the simulator");
}

int debug_anywhere(const DebugRequest& request) {
  if (!request.no_gpu && !request.size && !request.seed && can_debug_on_card(request))
    return debug_on_card(request);
  return debugger::debug_in_terminal(subject_to_debug(request), style_for(stdout));
}

// A lesson's own file or its solution has no main(), and stands for the lesson.
std::vector<std::string> words_for_file(const std::string& name) {
  std::error_code ignored;
  const std::filesystem::path file = support::full_path(name);
  for (const std::filesystem::path& folder : course::lesson_folders()) {
    if (folder.filename() != file.parent_path().filename()) continue;
    const course::Lesson lesson = course::load_lesson(folder);
    if (equivalent(lesson.file(), file, ignored)) return {lesson.number};
    if (equivalent(lesson.solution(), file, ignored)) return {lesson.number, "--solution"};
  }
  return {file};
}

// An editor's settings become the words of `./lab debug`, and get the same checks.
debugger::Subject subject_from(const nlohmann::json& launch) {
  using Words = std::vector<std::string>;
  if (launch.contains("cwd")) std::filesystem::current_path(launch.at("cwd").get<std::string>());
  Words words;
  if (launch.contains("lesson")) {
    const nlohmann::json& lesson = launch.at("lesson");
    words = {lesson.is_number_unsigned() ? lesson.dump() : lesson.get<std::string>()};
    require_lesson(words[0]);
    if (launch.contains("program")) words.insert(words.end(), {"--file", launch.at("program")});
  } else if (launch.contains("program")) {
    words = words_for_file(launch.at("program"));
  } else {
    throw support::UsageError("A launch needs \"program\", which is a source file, or \"lesson\".");
  }
  std::ranges::copy(launch.value("options", Words{}), std::back_inserter(words));
  std::ranges::reverse(words);
  CLI::App command;
  DebugRequest request;
  const Words arguments = launch.value("args", Words{});
  add_debug_options(command, request, arguments);
  command.parse(words);
  return subject_to_debug(request);
}

int serve_editor() {
  std::signal(SIGPIPE, [](int) {});  // An editor that has gone is seen at the next read.
  debugger::Adapter(subject_from).serve();
  support::pass_on_interrupt();
  return judge::passed;
}

}  // namespace

void add_debug_commands(CLI::App& app, Action& action,
                        const std::vector<std::string>& after_dashes) {
  const auto request = std::make_shared<DebugRequest>();
  CLI::App& debugging = *app.add_subcommand(
      "debug", "Step through a kernel, forwards and backwards. With a GPU, under cuda-gdb");
  add_debug_options(debugging, *request, after_dashes);
  debugging.callback(
      [request, &action] { action = [request] { return debug_anywhere(*request); }; });
  app.add_subcommand("dap", "Be an editor's debugger, over the Debug Adapter Protocol")
      ->callback([&action] { action = serve_editor; });
}

}  // namespace lab::cli
