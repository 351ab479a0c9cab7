#include "debugger/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "support/text.hpp"

namespace lab::debugger {

struct Commands::Command {
  std::string name;
  std::string abbreviation;
  std::string takes;
  std::string help;  // None for one that is not listed.
  std::function<void(Commands&, const Words&)> act;
  bool repeats = false;
};

namespace {

constexpr std::size_t longest_command = 4096;

std::string name_in(const std::string& line) {
  const std::string_view text = support::trim(line);
  return std::string(text.substr(0, text.find_first_of(" \t/(*&", 1)));
}

}  // namespace

std::pair<std::string, std::string> first_word(const std::string& text) {
  const std::string_view all = support::trim(text);
  const std::size_t end = std::min(all.find_first_of(" \t"), all.size());
  return {std::string(all.substr(0, end)), std::string(support::trim(all.substr(end)))};
}

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

unsigned count_in(const std::string& text) {
  const std::optional<std::uint64_t> number = text.empty() ? 1 : number_in(text);
  if (!number || *number > INT32_MAX)
    throw Refused(fmt::format("A whole number was expected, not `{}`.", text));
  return unsigned(*number);
}

std::span<const Commands::Command> Commands::table() {
  using C = Commands&;
  using W = const Words&;
  const auto stepping = [](Halt (Session::*move)(Session::Stride), Session::Stride stride) {
    return [=](C c, W w) { c.repeat(w, [&] { return (c.session_.*move)(stride); }); };
  };
  const auto enabling = [](bool is_enabled) {
    return [=](C c, W w) {
      c.change_breakpoints(
          w, [&](unsigned n) { c.session_.breakpoints.at(n).is_enabled = is_enabled; });
    };
  };
  const auto backtrace = [](C c, W) { c.frontend_.write(c.narrator_.backtrace()); };
  const auto advance = [](C c, W w) {
    if (w.rest.empty()) throw Refused("Name a line, as in: advance 21");
    c.moved(c.session_.advance_to(c.place_named(w.rest)));
  };
  const auto quit = [](C c, W) { c.has_quit_ = true; };
  static const std::vector<Command> commands{
      {"break", "b", "PLACE [if EXPR]", "Stop at a LINE, a FILE:LINE, a kernel or a function",
       [](C c, W w) { c.set_breakpoint(w, false); }},
      {"tbreak", "tb", "PLACE [if EXPR]", "The same, but only once",
       [](C c, W w) { c.set_breakpoint(w, true); }},
      {"watch", "", "EXPR", "Stop when a cell or a variable changes", &Commands::watch},
      {"condition", "", "N [EXPR]", "Change breakpoint N's condition", &Commands::condition},
      {"delete", "d", "[N...]", "Remove breakpoints, or all of them",
       [](C c, W w) {
         c.change_breakpoints(w, [&](unsigned n) { c.session_.breakpoints.remove(n); });
       }},
      {"disable", "dis", "[N...]", "Switch them off", enabling(false)},
      {"enable", "en", "[N...]", "Switch them on", enabling(true)},
      {"run", "r", "[ARGS] [< FILE]", "Start again, with your file as it is now",
       [](C c, W w) { c.run(w, false); }},
      {"start", "", "[ARGS] [< FILE]", "The same, and stop at the first line of the first kernel",
       [](C c, W w) { c.run(w, true); }},
      {"continue", "c", "[N]", "Go on to a breakpoint, a watched change or a finding",
       [](C c, W w) { c.repeat(w, [&] { return c.session_.resume(); }); }, true},
      {"next", "n", "[N]", "Go to this thread's next line", stepping(&Session::step, Session::over),
       true},
      {"step", "s", "[N]", "The same, but into a call", stepping(&Session::step, Session::into),
       true},
      {"finish", "fin", "", "Go on until this function returns",
       stepping(&Session::step, Session::out)},
      {"advance", "", "PLACE", "Go on until this thread comes there", advance},
      {"until", "u", "PLACE", "", advance},
      {"reverse-continue", "rc", "[N]", "Go back to a breakpoint, a watched change or a finding",
       [](C c, W w) { c.repeat(w, [&] { return c.session_.resume_backwards(); }); }, true},
      {"reverse-next", "rn", "[N]", "Go back to this thread's last line",
       stepping(&Session::step_backwards, Session::over), true},
      {"reverse-step", "rs", "[N]", "The same, but into a call",
       stepping(&Session::step_backwards, Session::into), true},
      {"reverse-finish", "", "", "Go back to where this function was called",
       stepping(&Session::step_backwards, Session::out)},
      {"who-wrote", "", "EXPR", "Go back to the store that made a value, in any thread",
       [](C c, W w) { c.moved(c.session_.who_wrote(w.rest)); }},
      {"other", "", "", "At a race, go to the other access",
       [](C c, W) { c.moved(c.session_.other_access()); }},
      {"print", "p", "EXPR", "Show a value: i, tile[y][x], in[0]@8. print/x shows it in hex",
       &Commands::print},
      {"lanes", "", "EXPR", "Show it in every lane of the warp",
       [](C c, W w) { c.frontend_.write(c.narrator_.lanes(w.rest, w.format)); }},
      {"display", "disp", "[EXPR]", "Show it at every stop", &Commands::display},
      {"undisplay", "", "[N...]", "Stop showing it", &Commands::undisplay},
      {"whatis", "", "EXPR", "Show its type", [](C c, W w) { c.show_type(w, false); }},
      {"ptype", "", "EXPR", "The same, with a struct's members",
       [](C c, W w) { c.show_type(w, true); }},
      {"info", "i", "WHAT", "locals, args, variables, breakpoints, cuda threads, or cuda kernels",
       &Commands::info},
      {"cuda", "", "[block B] [thread T]",
       "Move the focus: cuda block 2 thread 5, cuda thread (3,1), cuda lane 7", &Commands::cuda},
      {"backtrace", "bt", "", "Show the calls that this thread is in, and the launch", backtrace},
      {"where", "", "", "", backtrace},
      {"frame", "f", "[N]", "Look at the variables of one of those calls",
       [](C c, W w) { c.move_frame(w, 0); }},
      {"up", "", "[N]", "Those of the caller", [](C c, W w) { c.move_frame(w, 1); }},
      {"down", "", "[N]", "Those of the function that it called",
       [](C c, W w) { c.move_frame(w, -1); }},
      {"list", "l", "[PLACE]", "Show the source", &Commands::list, true},
      {"set", "", "", "",
       [](C c, W) {
         c.frontend_.say(
             "This debugger has no settings. It changes no values either, since it could "
             "then not go back.");
       }},
      {"help", "h", "[COMMAND]", "Show this", &Commands::help},
      {"quit", "q", "", "Leave. So does Ctrl-D", quit},
      {"exit", "", "", "", quit}};
  return commands;
}

std::vector<std::string> Commands::names() {
  std::vector<std::string> all;
  for (const Command& command : table()) all.push_back(command.name);
  return all;
}

const Commands::Command& Commands::command_named(const std::string& name) {
  std::vector<std::string> begun;
  for (const Command& command : table()) {
    if (command.name == name || command.abbreviation == name) return command;
    if (command.name.starts_with(name)) begun.push_back(command.name);
  }
  if (begun.size() == 1) return command_named(begun[0]);
  if (!begun.empty())
    throw Refused(fmt::format("`{}` could be: {}.", name, fmt::join(begun, ", ")));
  const std::string near = suggestion(name, names());
  throw Refused(
      fmt::format("There is no command `{:.40}`.{}", name,
                  near.empty() ? " To see a value, use print. For the list: help" : near));
}

bool Commands::is_command(const std::string& line) {
  const std::string name = name_in(line);
  return !name.empty() && std::ranges::any_of(table(), [&](const Command& command) {
    return command.name == name || command.abbreviation == name;
  });
}

bool Commands::repeats(const std::string& line) {
  return is_command(line) && command_named(name_in(line)).repeats;
}

std::optional<Halt> Commands::execute(const std::string& line) {
  if (line.size() > longest_command)
    throw Refused(fmt::format("A command may have {} characters.", longest_command));
  const std::string name = name_in(line);
  if (name.empty() || name.starts_with('#')) return std::nullopt;
  const Command& command = command_named(name);
  Words words{{}, std::string(support::trim(support::trim(line).substr(name.size())))};
  if (words.rest.starts_with('/') && command.takes.find("EXPR") < 2)
    std::tie(words.format, words.rest) = first_word(words.rest.substr(1));
  if (words.rest.empty() && command.takes.starts_with("EXPR"))
    throw Refused(fmt::format("`{0}` needs an expression, as in: {0} out[i]", command.name));
  halt_.reset();
  command.act(*this, words);
  return halt_;
}

void Commands::help(const Words& words) {
  const Command* wanted = words.rest.empty() ? nullptr : &command_named(name_in(words.rest));
  std::string text;
  for (const Command& command : table()) {
    if (command.help.empty() || (wanted && wanted != &command && !wanted->help.empty())) continue;
    const std::string also = command.abbreviation.empty() ? "" : " (" + command.abbreviation + ")";
    text += fmt::format("{:<28}{}\n", command.name + also + " " + command.takes, command.help);
  }
  frontend_.write(wanted ? text
                         : text +
                               "An empty line repeats a step. Ctrl-C stops a running kernel. "
                               "The manual is docs/debugger.md.\n");
}

}  // namespace lab::debugger
