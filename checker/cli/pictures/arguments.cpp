#include "cli/arguments.hpp"

#include <fmt/format.h>

#include "cli/numbers.hpp"
#include "cli/pictures/commands.hpp"
#include "cli/program.hpp"

namespace lab::cli {
namespace {

constexpr std::uint64_t most_turns = 1000;

void add_position(CLI::App& command, const std::string& name,
                  judge::RecordOptions::Position& position, const std::string& help) {
  const auto read = [=, &position](const std::string& text) {
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = text.find(',', start);
      const auto number = whole_number(std::string_view(text).substr(start, end - start));
      if (!number || position.size() == 3)
        throw support::UsageError(
            fmt::format("{} takes a number from 0 up, or x,y or x,y,z, not \"{}\".", name, text));
      position.push_back(*number);
    }
  };
  command.add_option_function<std::string>(name, read, help)->type_name("N|X,Y[,Z]");
}

void add_watched(CLI::App& command, Watched& watched,
                 const std::vector<std::string>& after_dashes) {
  add_lesson_or_program(command, watched, after_dashes);
  add_position(command, "--block", watched.record.block, "Follow this block, not block 0");
  add_number(command, "--size", watched.size, "Follow the check's call with this n");
  add_number(command, "--seed", watched.seed, "Take the inputs of a check with this seed");
}

void add_show(CLI::App& app, Action& action, const std::vector<std::string>& after_dashes) {
  const auto request = std::make_shared<ShowRequest>();
  CLI::App& command =
      *app.add_subcommand("show", "Draw what a lesson or a program does, on a web page");
  add_watched(command, *request, after_dashes);
  command.add_option("--out", request->out, "Write the page here, not in build/pictures/")
      ->type_name("PAGE.html");
  command.add_option("--perfetto", request->perfetto, "Also write the timeline here, for Perfetto")
      ->type_name("FILE.json");
  command.add_flag("--no-gpu", request->no_gpu, "Use the simulator alone");
  command.add_flag("--no-ladder", request->no_ladder, "Do not time the reductions and CUB");
  command.callback([&action, request] { action = [request] { return show(*request); }; });
}

void add_trace(CLI::App& app, Action& action, const std::vector<std::string>& after_dashes) {
  const auto request = std::make_shared<Watched>();
  judge::RecordOptions& record = request->record;
  CLI::App& command =
      *app.add_subcommand("trace", "Print what threads do each time that they reach a line");
  add_watched(command, *request, after_dashes);
  add_number(command, "--line", record.line, "The line to watch", 1, toolchain::largest_source)
      ->required();
  add_position(command, "--thread", record.thread, "Follow only this thread of the block");
  add_number(command, "--turns", record.turns, "Show this many visits to the line", 1, most_turns);
  command.callback([&action, request] { action = [request] { return trace(*request); }; });
}

}  // namespace

void add_picture_commands(CLI::App& app, Action& action,
                          const std::vector<std::string>& after_dashes) {
  add_show(app, action, after_dashes);
  add_trace(app, action, after_dashes);
}

}  // namespace lab::cli
