// Runs a whole program, with the lab's own standard input and output.
#pragma once

#include <functional>

#include "judge/call.hpp"
#include "toolchain/compiler.hpp"

namespace lab::judge {

struct RunOptions {
  std::filesystem::path file;
  toolchain::CompileOptions compile;
  std::vector<std::string> arguments;
  bool on_card = false;
  std::optional<unsigned> architecture = {};  // Of the simulated cards, and of the code.
  unsigned devices = 1;
  bool fast = false;
  unsigned patience = 1;  // Multiplies the limits on simulated work.
  bool keep_launches = true;
  std::optional<Listener> listener = {};  // Is told of the whole run, as one call.
  bool unattended = false;                // Its output is dropped, and its time is limited.
};

// `found` is told of each finding and note as it is made.
Run run_program(const RunOptions& options, const std::function<void(const Finding&)>& found);

}  // namespace lab::judge
