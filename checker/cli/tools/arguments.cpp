#include "cli/arguments.hpp"

#include "cli/program.hpp"
#include "cli/tools/commands.hpp"

namespace lab::cli {

void add_tool_commands(CLI::App& app, Action& action,
                       const std::vector<std::string>& after_dashes) {
  const auto request = std::make_shared<ToolRequest>();
  const auto add = [&](const char* name, const char* help, int (*command)(const ToolRequest&)) {
    CLI::App* added = app.add_subcommand(name, help);
    add_lesson_or_program(*added, *request, after_dashes);
    added->callback([=, &action] { action = [=] { return command(*request); }; });
    return added;
  };
  add("sanitize", "Run compute-sanitizer's four tools on a lesson or a program (needs a GPU)",
      sanitize);
  CLI::App& profiling =
      *add("profile", "Say why each kernel takes as long as it does, and what would help", profile);
  CLI::Option* no_gpu = profiling.add_flag("--no-gpu", request->no_gpu,
                                           "Use the simulator's estimate, even with a GPU");
  CLI::Option* card = add_card_model_option(profiling, request->program.options);
  profiling.add_option("--json", request->json, "Also write the simulator's figures to this file")
      ->type_name("FILE");
  profiling
      .add_flag("--systems", request->systems,
                "Use Nsight Systems, which records a timeline (needs a GPU)")
      ->excludes(no_gpu, card);

  CLI::App& calibrating = *app.add_subcommand(
      "calibrate", "Measure your GPU, so that estimates can be for it (needs a GPU)");
  const auto file = std::make_shared<std::string>();
  calibrating.add_option("file", *file, "Where to write its description, such as card.json")
      ->required();
  calibrating.callback([=, &action] { action = [=] { return calibrate(*file); }; });
}

}  // namespace lab::cli
