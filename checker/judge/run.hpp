// Runs a whole program, with the lab's own standard input and output.
#pragma once

#include <functional>

#include "judge/call.hpp"
#include "toolchain/compiler.hpp"

namespace lab::judge {

struct Debuggee;

struct RunOptions {
  std::vector<std::filesystem::path> files;
  toolchain::CompileOptions compile;
  std::vector<std::string> arguments;
  bool on_card = false;
  unsigned devices = 1;
  bool fast = false;
  unsigned patience = 1;  // Multiplies the limits on simulated work.
  std::vector<std::string> ignored_kinds = {};
  bool keep_launches = true;
  bool profiles = false;
  std::optional<protocol::CardModel> card_model = {};  // For the estimates, in place of an H100.
  std::optional<Listener> listener = {};               // Is told of the whole run, as one call.
  bool unattended = false;  // Its output is dropped, and its time is limited.
};

using Found =
    std::function<void(const Finding&)>;  // Is told of each finding and note as it is made.

Run run_program(const RunOptions& options, const Found& found);
// Builds it with -G. Nothing if it does not compile.
std::optional<Debuggee> start_debuggee(const RunOptions& options,
                                       const std::filesystem::path& input, const Found& found);
// The arguments are the whole command. What it builds with nvcc, and what it runs, is simulated.
Run run_command(const RunOptions& options, const Found& found);

}  // namespace lab::judge
