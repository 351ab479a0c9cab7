#include "debugger/prompt.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <memory>

#ifdef LAB_HAS_READLINE
#include <readline/history.h>
#include <readline/readline.h>
#endif

#include "config.hpp"
#include "report/layout.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::debugger {
namespace {

constexpr const char* prompt_text = "(lab) ";

std::atomic<bool> has_ctrl_c = false;
std::vector<std::string> completions;

std::optional<std::string> read_plainly() {
  fmt::print("{}", prompt_text);
  std::fflush(stdout);
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return support::normalise_source(line);
}

#ifdef LAB_HAS_READLINE
constexpr int longest_history = 500;

std::string history_file() { return std::string(config::build) + "/debug_history"; }

char* next_completion(const char* start, int is_further) {
  static std::size_t next = 0;
  for (next = is_further ? next : 0; next < completions.size();)
    if (completions[next++].starts_with(start)) return strdup(completions[next - 1].c_str());
  return nullptr;
}

void prepare_editing() {
  rl_readline_name = "kernel-lab";
  rl_completion_entry_function = next_completion;
  // Polled, since the hook for signals misses one that comes between two reads.
  rl_event_hook = [] {
    support::pass_on_interrupt();
    if (!has_ctrl_c.exchange(false)) return 0;
    rl_crlf();
    rl_replace_line("", 1);
    rl_on_new_line();
    rl_redisplay();
    return 0;
  };
  stifle_history(longest_history);
  read_history(history_file().c_str());
}

std::optional<std::string> read_with_editing() {
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt_text), std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') add_history(line.get());
  write_history(history_file().c_str());
  return line.get();
}
#else
void prepare_editing() {}
std::optional<std::string> read_with_editing() { return read_plainly(); }
#endif

}  // namespace

Prompt::Prompt(std::vector<std::string> commands) : is_interactive_(isatty(STDIN_FILENO) != 0) {
  completions = std::move(commands);
  std::signal(SIGINT, [](int) { has_ctrl_c = true; });
  if (is_interactive_) prepare_editing();
}

bool Prompt::was_interrupted() { return has_ctrl_c; }

std::optional<std::string> Prompt::read() {
  // While it waits, there is nothing to tidy but what the system clears away.
  const auto on_terminate = std::signal(SIGTERM, SIG_DFL);
  has_ctrl_c = false;
  std::optional<std::string> line = is_interactive_ ? read_with_editing() : read_plainly();
  has_ctrl_c = false;
  std::signal(SIGTERM, on_terminate);
  // A script's commands are shown, so that its output reads as a session.
  if (!is_interactive_ || !line) fmt::print("{}\n", report::quote(line.value_or("quit")));
  return line;
}

}  // namespace lab::debugger
