// The arguments that name a whole program, and say how it is built and simulated.
#pragma once

#include "cli/arguments.hpp"

namespace lab::cli {

// Both return the options that they add.
std::vector<CLI::Option*> add_build_options(CLI::App& command, ProgramRequest& request);
std::vector<CLI::Option*> add_card_options(CLI::App& command, judge::RunOptions& options);
CLI::Option* add_card_model_option(CLI::App& command, judge::RunOptions& options);

// NN [--solution | --file F], or FILE.cu... with the options above.
void add_lesson_or_program(CLI::App& command, Subject& subject,
                           const std::vector<std::string>& after_dashes);

}  // namespace lab::cli
