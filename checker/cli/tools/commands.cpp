#include "cli/tools/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/tools/estimated_profile.hpp"
#include "cli/tools/session.hpp"
#include "course/grading/check.hpp"
#include "toolchain/search_path.hpp"

namespace lab::cli {
namespace {

constexpr int found_errors = 42;  // Asked of the sanitizer, to tell its findings from its failures.
constexpr const char* in_the_toolkit = "It comes with the full CUDA Toolkit.";

bool mentions(const support::Finished& finished, std::string_view words) {
  return finished.output.find(words) != std::string::npos;
}

Words sanitizer_arguments(const ToolSession& session, const std::string& tool) {
  return session.with_program(
      {"--tool", tool, "--print-limit", "3", "--error-exitcode", std::to_string(found_errors)});
}

Words compute_arguments(const ToolSession& session) {
  // Nsight Compute replays each kernel many times, so a long loop would take minutes.
  Words arguments{"--launch-count", "12"};
  if (session.starts_the_profiler())
    arguments.insert(arguments.end(), {"--profile-from-start", "off"});
  if (session.has_ranges()) arguments.emplace_back("--nvtx");
  return session.with_program(arguments);
}

Words systems_arguments(const ToolSession& session) {
  Words arguments{"profile",           "--trace", "cuda,nvtx", "--stats",        "true",
                  "--force-overwrite", "true",    "--output",  session.program()};
  if (session.starts_the_profiler())
    arguments.insert(arguments.end(),
                     {"--capture-range", "cudaProfilerApi", "--capture-range-end", "stop"});
  return session.with_program(arguments);
}

bool has_card(const ToolRequest& request) {
  std::string why_not;
  return (request.is_program() ? judge::find_card(why_not)
                               : course::card_for(course::find_lesson(request.lesson), why_not))
      .has_value();
}

bool has_profiler(const ToolRequest& request) {
  return !request.no_gpu && !request.program.options.card_model &&
         (toolchain::find_program("ncu") || toolchain::find_program("nsys")) && has_card(request);
}

}  // namespace

bool can_debug_on_card(const ToolRequest& request) {
  return toolchain::find_program("cuda-gdb") && has_card(request);
}

int debug_on_card(const ToolRequest& request) {
  ToolSession session(request,
                      {"cuda-gdb", in_the_toolkit, "./lab debug {0} --no-gpu", {"-g", "-G"}});
  Words arguments{"-q", "-ex", "set cuda break_on_launch application", "-ex", "run"};
  if (!request.program.options.arguments.empty()) arguments.emplace_back("--args");
  arguments = session.with_program(arguments);
  if (const auto status = session.prepare(arguments)) return *status;
  say("\nIt stops at the start of each kernel. Try: next, print threadIdx, break LINE, cuda block "
      "0 thread 5, continue, quit. "
      "If it cannot attach to the GPU, your account or container may not be allowed to debug. To "
      "step backwards, or stop at a race, use the simulator's debugger: add --no-gpu.");
  session.become(arguments);
}

int sanitize(const ToolRequest& request) {
  ToolSession session(request,
                      {"compute-sanitizer", in_the_toolkit, "./lab {1} {0}", {"-lineinfo"}});
  if (const auto status = session.prepare(sanitizer_arguments(session, "memcheck"))) return *status;
  Words objecting;
  for (const char* tool : {"memcheck", "racecheck", "initcheck", "synccheck"}) {
    const support::Finished finished = session.run(sanitizer_arguments(session, tool));
    // It counts its own failures as errors too.
    if (mentions(finished, "Device not supported") || mentions(finished, "Failed to initialize") ||
        !mentions(finished, "SUMMARY")) {
      say("\ncompute-sanitizer could not check the program; its own message is above. It may not "
          "support this GPU or driver. "
          "Under WSL2, Windows must first allow debugging, with the toolkit's "
          "EnableDebuggerInterface.bat.");
      return judge::not_judged;
    }
    if (!finished.ending.succeeded()) objecting.emplace_back(tool);
  }
  say(objecting.empty() ? fmt::format("\nAll four tools are silent. They miss some faults that "
                                      "{} finds, such as races in global memory.",
                                      session.checking_command())
                        : fmt::format("\nErrors were found by: {}.", fmt::join(objecting, ", ")));
  return objecting.empty() ? judge::passed : judge::not_passed;
}

int profile(const ToolRequest& request) {
  if (!request.systems && !has_profiler(request)) return estimate_profile(request, false);
  if (request.json)
    if (const int status = estimate_profile(request, true); request.json == "-") return status;
  const bool systems =
      request.systems || (!toolchain::find_program("ncu") && toolchain::find_program("nsys"));
  const auto arguments = systems ? systems_arguments : compute_arguments;
  ToolSession session(
      request,
      {systems ? "nsys" : "ncu",
       fmt::format("It is part of NVIDIA Nsight {}, which comes with the full CUDA Toolkit.",
                   systems ? "Systems" : "Compute"),
       "./lab profile {0}",
       {"-lineinfo", "-O2"}});
  if (const auto status = session.prepare(arguments(session))) return *status;
  const support::Finished finished = session.run(arguments(session));
  if (mentions(finished, "ERR_NVGPUCTRPERM")) {
    say(
        fmt::format("\nOnly administrators may read this GPU's counters. One can allow it with the "
                    "driver's option NVreg_RestrictProfilingToAdminUsers=0, "
                    "or on Windows in the NVIDIA Control Panel's developer settings. A timeline "
                    "needs no such permission: ./lab profile {} --systems\n",
                    session.subject()));
    return estimate_profile(request, false);
  }
  if (finished.ending.succeeded()) return judge::passed;
  say(
      fmt::format("\nThe profiler failed; its own message is above. To see whether the program is "
                  "at fault: {}",
                  session.checking_command()));
  return judge::not_judged;
}

}  // namespace lab::cli
