// Each group of commands declares its own arguments.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "cli/commands.hpp"

namespace lab::cli {

// Set by the command that was named, and run once all is parsed. It returns the exit status.
using Action = std::function<int()>;

void add_subject(CLI::App& command, Subject& subject);         // NN [--solution | --file F]
void add_answer_options(CLI::App& command, Subject& subject);  // Those two alone.

void add_study_commands(CLI::App& app, Action& action);
void add_run_commands(CLI::App& app, Action& action, const std::vector<std::string>& after_dashes);
void add_picture_commands(CLI::App& app, Action& action,
                          const std::vector<std::string>& after_dashes);
void add_debug_commands(CLI::App& app, Action& action,
                        const std::vector<std::string>& after_dashes);
void add_tool_commands(CLI::App& app, Action& action, const std::vector<std::string>& after_dashes);
void add_classroom_commands(CLI::App& app, Action& action, std::vector<std::string> after_dashes);

}  // namespace lab::cli
