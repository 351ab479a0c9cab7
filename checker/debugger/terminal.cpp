#include "debugger/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "debugger/commands.hpp"
#include "debugger/prompt.hpp"
#include "report/layout.hpp"
#include "support/text.hpp"

namespace lab::debugger {
namespace {

class Terminal : public Frontend {
 public:
  explicit Terminal(const report::Style& style) : style_(style) {}

  void say(const std::string& paragraph) override {
    put(report::wrap(report::printable(paragraph), 0, style_.width) + "\n");
  }
  void write(const std::string& lines) override { put(report::printable(lines)); }
  void show(const Finding& finding) override { put(report::to_text(finding, style_) + "\n"); }
  void print(const std::string& output) override {
    std::fwrite(output.data(), 1, output.size(), stdout);
    std::fflush(stdout);
    is_mid_line_ = !output.ends_with('\n');
  }
  bool wants_stop() override { return Prompt::was_interrupted(); }

  void put(const std::string& text) {
    fmt::print("{}{}", std::exchange(is_mid_line_, false) ? "\n" : "", text);
    std::fflush(stdout);
  }

 private:
  report::Style style_;
  bool is_mid_line_ = false;
};

}  // namespace

int debug_in_terminal(Subject subject, const report::Style& style) {
  Terminal terminal(style);
  std::optional<Prompt> prompt;
  // Until there is a program to stop, Ctrl-C ends the lab as usual.
  subject.launch = [&, launch = subject.launch](Start how, Frontend& frontend) {
    if (const char* keyboard = ttyname(STDIN_FILENO); keyboard && how.input == Start{}.input)
      how.input = keyboard;
    judge::Debuggee debuggee = launch(how, frontend);
    if (!prompt) prompt.emplace(Commands::names());
    return debuggee;
  };
  Session session(std::move(subject), terminal);
  Commands commands(session, terminal);
  try {
    commands.announce(session.start({}));
  } catch (const CannotStart& failure) {
    return failure.status;
  }
  terminal.say("Try: next, print EXPR, break LINE, continue, reverse-next, help, quit.");
  for (std::string last; prompt && !commands.has_quit();) {
    terminal.put("");
    const std::optional<std::string> line = prompt->read();
    support::pass_on_interrupt();
    if (!line) break;
    const bool is_repeat = prompt->is_interactive() && support::trim(*line).empty();
    if (!is_repeat) last = Commands::repeats(*line) ? *line : "";
    try {
      commands.execute(is_repeat ? first_word(last).first : *line);
    } catch (const Refused& why) {
      terminal.say(why.what());
    } catch (const CannotStart&) {
      terminal.say("The program has not been started. Mend that, and type run.");
    } catch (const Gone& gone) {
      terminal.show(gone.why);
    }
  }
  return session.exit_status();
}

}  // namespace lab::debugger
