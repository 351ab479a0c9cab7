// Reads commands, with editing, history and completion at a terminal. It takes Ctrl-C over.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace lab::debugger {

class Prompt {
 public:
  explicit Prompt(std::vector<std::string> commands);

  std::optional<std::string> read();  // Nothing at the end of the input.
  bool is_interactive() const { return is_interactive_; }
  static bool was_interrupted();  // Since the last command was read.

 private:
  bool is_interactive_;
};

}  // namespace lab::debugger
