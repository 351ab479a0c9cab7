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
  add("debug", "Stop in a kernel under cuda-gdb (needs a GPU)", debug);
  add("sanitize", "Run compute-sanitizer's four tools on a lesson or a program (needs a GPU)",
      sanitize);
  add("profile", "Run Nsight Compute on a lesson or a program (needs a GPU)", profile)
      ->add_flag("--systems", request->systems, "Use Nsight Systems, which records a timeline");
}

}  // namespace lab::cli
