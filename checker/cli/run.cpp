// `run` and `exec`.
#include <fmt/format.h>
#include <unistd.h>

#include "cli/output.hpp"
#include "cli/pictures/code.hpp"
#include "cli/pictures/places.hpp"
#include "cli/program.hpp"
#include "report/json.hpp"
#include "report/layout.hpp"
#include "report/profile.hpp"
#include "report/scene.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/search_path.hpp"

namespace lab::cli {
namespace {

struct RunRequest : ProgramRequest {
  std::optional<std::string> json;
  std::optional<std::string> html;
};

judge::Found printer_of(const report::Style& style) {
  return [=](const protocol::Finding& finding) {
    fmt::print(stderr, "{}", report::to_text(finding, style));
  };
}

int conclude(const judge::Run& outcome, const RunRequest& request, const report::Style& style) {
  support::pass_on_interrupt();
  if (request.options.profiles)
    for (const std::string& line : report::kernel_lines(outcome.profile))
      fmt::print(stderr, "lab: {}.\n", report::printable(line));
  fmt::print(stderr, "{}", report::closing_text(outcome, style));
  if (request.json) write_report(*request.json, report::to_json(outcome));
  return outcome.exit_status();
}

int run(const RunRequest& request) {
  judge::RunOptions options = checked(request);
  if (request.json && request.html &&
      support::full_path(*request.json) == support::full_path(*request.html))
    throw support::UsageError("--json and --html name the same file.");
  for (const std::filesystem::path& file : options.files) {
    if (request.json) require_report_path(*request.json, file);
    if (request.html) require_picture_path("--html", *request.html, ".html", file);
  }
  options.keep_launches = request.json.has_value();
  report::Scene scene{support::shown_path(options.files[0])};
  if (request.html) options.listener = report::listener_for(scene, {});

  report::Style style = style_for(stderr);
  style.whole_paths = options.files.size() > 1;
  const judge::Run outcome = judge::run_program(options, printer_of(style));
  // Also after Ctrl-C, which is how a program that never ends is stopped.
  if (request.html) {
    scene.run = outcome;
    add_code(scene);
    write_report(*request.html, report::to_page(scene));
  }
  return conclude(outcome, request, style);
}

void require_command(const std::vector<std::string>& words) {
  if (words.empty()) throw support::UsageError("exec needs a command, as in: ./lab exec -- make");
  const std::string& name = words[0];
  std::error_code ignored;
  if (name.find('/') == std::string::npos
          ? toolchain::find_program(name).has_value()
          : access(name.c_str(), X_OK) == 0 && !std::filesystem::is_directory(name, ignored))
    return;
  std::string advice;
  if (name.find_first_of(" =") != std::string::npos)
    advice = " For a line of shell, write: ./lab exec -- sh -c 'LINE'";
  else if (name.ends_with(".cu"))
    advice = " To compile a file and run it, use ./lab run.";
  else if (access(name.c_str(), X_OK) == 0 && !std::filesystem::is_directory(name, ignored))
    advice = fmt::format(" For the one in this folder, write ./{}", name);
  throw support::UsageError(fmt::format("There is no program \"{}\" to run.{}", name, advice));
}

int exec(RunRequest request) {
  judge::RunOptions& options = request.options;
  require_command(options.arguments);
  if (request.json) require_picture_path("--json", *request.json, ".json", options.arguments[0]);
  options.keep_launches = request.json.has_value();
  report::Style style = style_for(stderr);
  style.whole_paths = true;
  return conclude(judge::run_command(options, printer_of(style)), request, style);
}

CLI::App& add_running(CLI::App& app, const char* name, const char* help, RunRequest& request) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_card_options(command, request.options);
  command.add_flag("--fast", request.options.fast, "Check only bounds, and use every core");
  command
      .add_flag("--profile", request.options.profiles,
                "Print each kernel's estimated time and limit")
      ->excludes("--fast");
  add_card_model_option(command, request.options)->excludes("--fast");
  command.add_option("--json", request.json, "Also write the findings and counters to this file")
      ->type_name("FILE");
  return command;
}

}  // namespace

void add_run_commands(CLI::App& app, Action& action, const std::vector<std::string>& after_dashes) {
  const auto request = std::make_shared<RunRequest>();
  request->options.arguments = after_dashes;
  CLI::App& running = add_running(
      app, "run", "Run any CUDA program on the simulator. Its own arguments follow --", *request);
  running.add_option("file", request->files, "A .cu file with a main(), and any more sources")
      ->required();
  add_build_options(running, *request);
  CLI::Option* gpu = running
                         .add_flag("--gpu", request->options.on_card,
                                   "Run on the real GPU instead, with no checks")
                         ->excludes("--fast", "--gpus", "--profile", "--card");
  running.add_option("--html", request->html, "Also draw the run on this page")
      ->type_name("FILE")
      ->excludes(gpu)
      ->excludes("--fast");
  running.callback([&action, request] { action = [request] { return run(*request); }; });

  CLI::App& executing = add_running(
      app, "exec",
      "Run a project's own command, such as make or ./app, on the simulator. It follows --",
      *request);
  CLI::Option* early =
      executing.add_option("command")->expected(0, -1)->allow_extra_args()->group("");
  executing.callback([&action, request, early] {
    if (early->count() != 0)
      throw support::UsageError(
          fmt::format("The command follows --, as in: ./lab exec -- {}", early->results()[0]));
    action = [request] { return exec(*request); };
  });
}

}  // namespace lab::cli
