#pragma once

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "tests/support.hpp"

namespace lab::tests {

inline fs::path debugged(const char* name) { return root() / "checker/tests/debugger" / name; }

// The first line that has these words.
inline std::string line_with(const fs::path& file, std::string_view words) {
  const std::string text = text_of(file);
  REQUIRE(text.find(words) != std::string::npos);
  return std::to_string(std::ranges::count(text.substr(0, text.find(words)), '\n') + 1);
}

// A session that is given all its commands at once.
struct Transcript {
  Transcript(Words arguments, const Words& commands) {
    const TemporaryFolder folder;
    std::string script;
    for (const std::string& command : commands) script += command + "\n";
    support::write_file(folder.path() / "script", script);
    arguments.insert(arguments.begin(), {lab_program(), "debug", "--no-gpu"});
    const support::Finished finished =
        support::run({.arguments = arguments, .folder = root(), .input = folder.path() / "script"},
                     {.seconds = 600});
    text = finished.output;
    REQUIRE_MESSAGE(finished.ending.why == support::Ending::exited, text);
    status = finished.ending.code;
    constexpr std::string_view prompt = "\n(lab) ";
    for (std::size_t at = text.find(prompt); at != std::string::npos;) {
      const std::size_t start = text.find('\n', at + 1);
      at = text.find(prompt, start);
      replies.push_back(text.substr(start, at - start));
    }
  }

  std::string text;
  Words replies;  // To each command.
  int status = 0;
};

// Each command, and words that its reply must have.
using Dialogue = std::vector<std::pair<std::string, std::string>>;

inline std::string converse(const Words& arguments, const Dialogue& dialogue) {
  Words commands;
  for (const auto& [command, words] : dialogue) commands.push_back(command);
  const Transcript session(arguments, commands);
  CHECK(session.status == 0);
  REQUIRE_MESSAGE(session.replies.size() == dialogue.size() + 1, session.text);
  for (std::size_t i = 0; i < dialogue.size(); ++i) {
    INFO("Command ", i, ": ", dialogue[i].first);
    CHECK_SAYS(session.replies[i] + " ;",
               dialogue[i].second);  // So that a value's end can be asked for.
  }
  return session.text;
}

}  // namespace lab::tests
