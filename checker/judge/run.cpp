#include "judge/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "config.hpp"
#include "judge/card.hpp"
#include "judge/channel.hpp"
#include "judge/collector.hpp"
#include "judge/debuggee.hpp"
#include "protocol/control.hpp"
#include "protocol/json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/linking.hpp"

namespace lab::judge {
namespace {

constexpr double unattended_seconds = 300;

// A program that never started has an exit status like any other. This asks the loader, as ldd
// does.
void require_loadable(support::Command command) {
  command.environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  command.in_foreground = false;
  const std::string libraries = support::run(command).output;
  for (const std::string_view line : support::split_lines(libraries))
    if (line.find(" not found") != std::string_view::npos) throw toolchain::cannot_load(line);
}

support::Descriptor open_runtime(const RunOptions& options) {
  return support::Descriptor(
      open(options.on_card ? config::real_runtime : config::simulator, O_RDONLY | O_CLOEXEC));
}

support::Command command_for(const Program& program, const RunOptions& options,
                             const protocol::Options& how, const support::Descriptor& runtime) {
  // Preloaded, since a search path built into the program would win over any of ours; and by
  // number, since LD_PRELOAD cannot hold a space.
  const std::string preload = fmt::format("/proc/{}/fd/{}", getpid(), runtime.get());
  if (access(preload.c_str(), R_OK) != 0)
    throw support::CannotJudge("The CUDA runtime cannot be opened through /proc.");
  support::Command command{
      {program.binary()},
      {},
      {{"LD_PRELOAD", preload}, {protocol::program_variable, protocol::one_line(how)}}};
  if (!options.on_card) command.environment.merge(simulator_environment());
  command.arguments.insert(command.arguments.end(), options.arguments.begin(),
                           options.arguments.end());
  return command;
}

void execute(const Program& program, const RunOptions& options, Collector& collector) {
  const support::Descriptor runtime = open_runtime(options);
  support::Command command =
      command_for(program, options, simulator_options(options, program.architecture()), runtime);
  command.in_foreground = !options.unattended;

  Channel channel(command,
                  {.seconds = options.unattended ? unattended_seconds
                                                 : std::numeric_limits<double>::infinity()});
  std::optional<Crash> crash;
  try {
    while (const auto line = channel.next_line())
      if (!send_sources(*line, program, channel)) collector.read(*line, program, crash);
  } catch (const Garbled&) {
    return collector.add(interference());
  } catch (const support::CannotJudge&) {
    // What ran before Ctrl-C, or before a missing feature, can still be drawn.
    collector.tell_listener(program);
    throw;
  }
  collector.tell_listener(program);
  const support::Ending ending = channel.process.finish();
  if (ending.why == support::Ending::exited && ending.code != 0) require_loadable(command);
  collector.add_ending(ending, crash.value_or(Crash{}));
  collector.run.program_status = ending.status();
}

void compile_for_card(toolchain::CompileOptions& how, Environment& environment) {
  std::optional<Card> card = find_card(environment.why_no_card);
  if (card && how.architecture > card->architecture) {
    environment.why_no_card =
        fmt::format("the {} has compute capability {}, which is less than --arch asks for",
                    card->name, toolchain::capability_text(card->architecture));
    card.reset();
  }
  if (!card)
    throw support::CannotJudge(fmt::format("--gpu cannot be used: {}.", environment.why_no_card));
  environment.card = card->name;
  how.card = card->architecture;
  how.native = true;
}

Finding with_advice_for_run(Finding error, const RunOptions& options) {
  const auto says = [&](const char* words) {
    return error.message.find(words) != std::string::npos;
  };
  if ((says("ndefined reference") && !says("`main'")) || says("Unresolved extern"))
    error.advice += " If another file does, name that too: ./lab run A.cu B.cu";
  if (const auto chosen = options.compile.architecture;
      chosen && chosen < protocol::card::architecture)
    error.advice += fmt::format(" Note that --arch leaves out what is newer than {}.",
                                toolchain::capability_text(*chosen));
  return error;
}

toolchain::Compiled build(const RunOptions& options, const toolchain::CompileOptions& how) {
  for (const std::string& library : how.libraries)
    if (const auto lack = toolchain::why_library_is_refused(library); lack && !options.on_card)
      throw toolchain::Unsupported(*lack);
  toolchain::Compiled compiled = toolchain::compile_program(options.files, how);
  for (Finding& error : compiled.errors) error = with_advice_for_run(error, options);
  return compiled;
}

}  // namespace

std::optional<Debuggee> start_debuggee(const RunOptions& options,
                                       const std::filesystem::path& input, const Found& found) {
  toolchain::CompileOptions flags = options.compile;
  flags.device_debug = true;
  const toolchain::Compiled compiled = build(options, flags);
  std::ranges::for_each(compiled.errors, found);
  if (!compiled.program) return std::nullopt;
  protocol::Options how = simulator_options(options, compiled.program->architecture());
  how.debug = true;
  how.limits.foreseen = UINT64_MAX - 1;  // However large the grid, its first blocks can be seen.
  support::Descriptor runtime = open_runtime(options);
  support::Command command = command_for(*compiled.program, options, how, runtime);
  command.input = input;
  return Debuggee{*compiled.program,
                  std::make_unique<Channel>(command, support::Limits{}),
                  {},
                  std::move(runtime),
                  flags.defines};
}

Run run_program(const RunOptions& options, const Found& found) {
  Collector collector(options, found);
  Run& run = collector.run;
  run.file = support::shown_path(options.files.at(0));
  run.knows_spills = options.files.size() == 1 && !options.compile.relocatable;
  try {
    toolchain::CompileOptions how = options.compile;
    if (options.on_card) compile_for_card(how, run.environment);
    const toolchain::Compiled compiled = build(options, how);
    for (const Finding& error : compiled.errors) collector.add(error);
    if (compiled.program) {
      run.architecture = compiled.program->architecture();
      if (!options.on_card &&
          run.architecture != how.architecture.value_or(protocol::card::architecture))
        run.adopted = {run.architecture};
      execute(*compiled.program, options, collector);
    }
  } catch (const std::exception& error) {
    run.obstacle = obstacle_from(error);
  }
  return collector.finish();
}

}  // namespace lab::judge
