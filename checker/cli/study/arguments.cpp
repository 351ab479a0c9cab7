#include "cli/arguments.hpp"

#include <memory>

#include "cli/study/commands.hpp"
#include "cli/study/suggestions.hpp"

namespace lab::cli {
namespace {

// Only one command is ever named, so they share this.
struct Request {
  std::optional<std::string> lesson;
  std::optional<std::string> json;
  std::optional<int> which;
  bool no_gpu = false;
  bool sure = false;
  bool blank = false;
};

}  // namespace

void add_study_commands(CLI::App& app, Action& action) {
  const auto request = std::make_shared<Request>();
  const auto add = [&](const char* name, const char* summary, int (*run)(const Request&)) {
    return app.add_subcommand(name, summary)->callback([&action, request, run] {
      action = [request, run] { return run(*request); };
    });
  };
  const auto add_lesson = [&](CLI::App* command) {
    return command
        ->add_option("lesson", request->lesson,
                     "5, 05, 06b or lesson05; by default the current one")
        ->each(require_lesson);
  };

  CLI::App* command = add("watch", "Open a lesson, and check it at every save",
                          [](const Request& asked) { return watch(asked.lesson, asked.no_gpu); });
  add_lesson(command);
  command->add_flag("--no-gpu", request->no_gpu, "Use the simulator alone");

  add("list", "Show the lessons, and your progress",
      [](const Request& asked) { return list(asked.json); })
      ->add_option("--json", request->json, "Also write them to this file; - is standard output")
      ->type_name("FILE");

  add_lesson(add("read", "Show a lesson's page",
                 [](const Request& asked) { return read_lesson(asked.lesson); }));

  command = add("hint", "Show the next hint",
                [](const Request& asked) { return hint(asked.lesson, asked.which); });
  add_lesson(command);
  command->add_option("which", request->which, "1, 2 or 3");

  command = add("solution", "Show the debrief, and how the solution differs from your file",
                [](const Request& asked) { return solution(asked.lesson, asked.sure); });
  add_lesson(command);
  command->add_flag("-y,--yes", request->sure, "Do not ask, though the lesson is not passed");

  command = add("reset", "Bring back a lesson's starter, and keep your version as a backup",
                [](const Request& asked) { return reset(asked.lesson.value_or(""), asked.blank); });
  add_lesson(command)->description("5, 05, 06b or lesson05")->required();
  command->add_flag("--blank", request->blank, "Start from the contract alone, with no kernel");

  add("doctor", "Say what this machine lacks, and how to mend it",
      [](const Request& /*asked*/) { return doctor(); });
}

}  // namespace lab::cli
