// Makes a whole program of a lesson's file, or of the user's own, for a tool to run on the card.
#pragma once

#include "cli/commands.hpp"
#include "support/process.hpp"

namespace lab::cli {

using Words = std::vector<std::string>;

struct Tool {
  std::string name;
  std::string source;   // Where to get it.
  std::string instead;  // What does the same without a GPU: {0} is the subject, {1} check or run.
  Words flags;          // For nvcc.
};

class ToolSession {
 public:
  ToolSession(const Subject& subject, Tool tool);

  const std::string& subject() const { return subject_; }  // As the lab's commands take it.
  std::string checking_command() const;
  const std::string& program() const { return program_; }
  Words with_program(Words arguments) const;  // And then the program's own.
  // What the program did on the simulator, once it is ready.
  bool starts_the_profiler() const { return starts_the_profiler_; }
  bool has_ranges() const { return has_ranges_; }

  // Builds the program. If that cannot or must not be done, says why, and gives an exit status.
  std::optional<int> prepare(const Words& typical_arguments);
  // Both print the command first.
  support::Finished run(const Words& arguments) const;
  [[noreturn]] void become(const Words& arguments) const;

 private:
  std::string copy_of(std::size_t file) const;  // For one that nvcc cannot read where it is.
  Words build_command() const;
  bool says_what_is_missing(const Words& typical_arguments) const;
  std::optional<int> try_on_simulator();

  std::optional<course::Lesson> lesson_;
  judge::RunOptions options_;
  std::string subject_;
  Tool tool_;
  std::string program_;
  std::optional<std::filesystem::path> example_;  // Unless the file has a main() of its own.
  bool starts_the_profiler_ = false;
  bool has_ranges_ = false;
};

void say(const std::string& paragraph);

}  // namespace lab::cli
