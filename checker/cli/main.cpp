#include <iostream>
#include <set>

#include "cli/arguments.hpp"
#include "cli/bench.hpp"
#include "cli/numbers.hpp"
#include "cli/study/commands.hpp"
#include "cli/study/suggestions.hpp"
#include "config.hpp"
#include "judge/verdict.hpp"
#include "report/layout.hpp"
#include "support/process.hpp"
#include "support/temporary.hpp"

namespace lab::cli {
namespace {

constexpr int skipped_in_meson = 77;

// nvcc's users write these with one dash, which CLI11 would read as several letters.
std::string with_two_dashes(const std::string& word) {
  for (const std::string name : {"-std", "-rdc", "-arch"})
    if (word == name || word.starts_with(name + "=")) return "-" + word;
  return word;
}

const CLI::App& command_named(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->check_name(word)) return *command;
    if (!command->get_group().empty()) names.push_back(command->get_name());
  }
  names.insert(names.end(), {"setup", "test", "shell", "help"});
  throw support::UsageError(no_such_command(word, names));
}

int help(const CLI::App& app, const std::string& topic) {
  const bool is_general = topic.empty() || topic == "test" || topic == "shell" || topic == "help";
  std::cout << (is_general ? app.help() : command_named(app, topic).help(app.get_name()));
  return judge::passed;
}

// Leaves the complaint to CLI11, unless an option is near to one that the command has.
void refuse_unknown_option(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options())
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  for (const std::string& word : app.remaining(true))
    if (word.starts_with('-'))
      if (const auto message = near_option(word, names)) throw support::UsageError(*message);
}

int dispatch(int argc, char** argv, bool& under_meson) {
  CLI::App app(
      "Kernel Lab teaches CUDA by repair. With no command, it opens your current lesson and checks "
      "it at every save.",
      "./lab");
  app.set_version_flag("--version", config::version);
  app.require_subcommand(0, 1);

  CheckRequest request;
  CLI::App* checking = app.add_subcommand("check", "Grade a lesson");
  add_subject(*checking, request);
  checking->add_flag("--no-gpu", request.no_gpu, "Use the simulator alone");
  add_number(*checking, "--seed", request.seed, "Repeat the inputs of an earlier check");
  checking
      ->add_option("--json", request.json,
                   "Also write the verdict to this file; - is standard output")
      ->type_name("FILE");
  checking->add_flag("--meson", under_meson)->group("");

  // What follows "--" is for the program, or for sbatch, whatever it looks like.
  char** end = argv + argc;
  const std::set<std::string_view> with_own_arguments{"run",   "exec",  "grade",    "show",
                                                      "trace", "debug", "sanitize", "profile"};
  if (argc > 1 && with_own_arguments.contains(argv[1]))
    end = std::find(argv, end, std::string_view("--"));
  const std::vector<std::string> after_dashes(std::min(end + 1, argv + argc), argv + argc);

  Action action;
  add_run_commands(app, action, after_dashes);
  add_study_commands(app, action);
  add_picture_commands(app, action, after_dashes);
  add_bench_command(app, action);
  add_debug_commands(app, action, after_dashes);
  add_tool_commands(app, action, after_dashes);
  add_classroom_commands(app, action, after_dashes);

  // The launcher runs these itself.
  app.footer(
      "Also:\n  setup                       Choose the toolchain anew\n  test                      "
      "  Run the project's own tests\n  shell [COMMAND...]      "
      "    Open a shell, or run a command, with the lab's toolchain");

  if (argc > 1 && std::string_view(argv[1]) == "help") return help(app, argc > 2 ? argv[2] : "");
  if (argc > 1 && argv[1][0] != '-') command_named(app, argv[1]);
  try {
    std::vector<std::string> last_first;
    for (char** word = end; --word > argv;) last_first.push_back(with_two_dashes(*word));
    app.parse(last_first);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) refuse_unknown_option(app);
    return app.exit(error) == 0 ? judge::passed : judge::wrong_usage;
  }
  support::remove_abandoned_folders();
  if (action) return action();
  if (checking->parsed()) return check(request);
  return watch(std::nullopt, false);
}

}  // namespace

void add_subject(CLI::App& command, Subject& subject) {
  command.add_option("lesson", subject.lesson, "5, 05, 06b or lesson05")
      ->required()
      ->each(require_lesson);
  add_answer_options(command, subject);
}

void add_answer_options(CLI::App& command, Subject& subject) {
  CLI::Option* solution =
      command.add_flag("--solution", subject.solution, "Take the lesson's solution");
  command.add_option("--file", subject.file, "Take this file")
      ->type_name("FILE")
      ->excludes(solution);
}

}  // namespace lab::cli

int main(int argc, char** argv) {
  using namespace lab;
  support::catch_interrupts();
  bool under_meson = false;
  int status = judge::not_judged;
  try {
    status = cli::dispatch(argc, argv, under_meson);
  } catch (const support::UsageError& error) {
    std::cerr << report::printable(error.what()) << '\n';
    status = judge::wrong_usage;
  } catch (const std::exception& error) {
    support::pass_on_interrupt();
    std::cerr << "The lab cannot go on. " << report::printable(error.what()) << '\n';
  }
  return under_meson && status == judge::not_judged ? cli::skipped_in_meson : status;
}
