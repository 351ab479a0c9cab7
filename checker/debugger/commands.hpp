// The debugger's commands, spelt as cuda-gdb's are.
#pragma once

#include <span>

#include "debugger/narrator.hpp"

namespace lab::debugger {

class Commands {
 public:
  Commands(Session& session, Frontend& frontend)
      : session_(session), frontend_(frontend), narrator_(session) {}

  // Throws Refused. If the command has moved, or changed the focus, it returns why it stopped.
  std::optional<Halt> execute(const std::string& line);
  void announce(const Halt& halt);
  static bool is_command(const std::string& line);
  static bool repeats(const std::string& line);  // At an empty line.
  static std::vector<std::string> names();
  bool has_quit() const { return has_quit_; }

 private:
  struct Words {
    std::string format;  // After a slash.
    std::string rest;
  };
  struct Command;
  static std::span<const Command> table();
  static const Command& command_named(const std::string& name);

  // In moving.cpp.
  void moved(const Halt& halt);
  void repeat(const Words& words, const std::function<Halt()>& move);
  void run(const Words& words, bool stops_at_start);
  void cuda(const Words& words);
  void move_frame(const Words& words, int direction);
  Breakpoint place_named(const std::string& text);
  void set_breakpoint(const Words& words, bool is_temporary);
  void watch(const Words& words);
  void change_breakpoints(const Words& words, const std::function<void(unsigned)>& change);
  void condition(const Words& words);

  // In looking.cpp.
  void print(const Words& words);
  void display(const Words& words);
  void undisplay(const Words& words);
  void show_displays(unsigned first);
  void show_type(const Words& words, bool with_members);
  void show_variables(debug::Query::Kind kind, bool parameters);
  void info(const Words& words);
  void list(const Words& words);

  void help(const Words& words);

  Session& session_;
  Frontend& frontend_;
  Narrator narrator_;
  std::optional<Halt> halt_;
  std::optional<std::vector<std::string>> arguments_;
  std::map<unsigned, Words> displays_;
  unsigned last_display_ = 0;
  unsigned last_value_ = 0;
  std::optional<SourceLine> next_listed_;
  bool has_quit_ = false;
};

std::pair<std::string, std::string> first_word(const std::string& text);  // And the rest.
std::optional<std::uint64_t> number_in(std::string_view text);
unsigned count_in(const std::string& text);  // 1 if it is empty. Throws Refused.
// "5", "5,2" or "(5,2,0)". A single number may count straight through. Throws Refused.
std::uint64_t index_in(std::string text, const std::array<unsigned, 3>& size, const char* what);

}  // namespace lab::debugger
