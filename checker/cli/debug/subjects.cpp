#include "cli/debug/subjects.hpp"

#include <fmt/format.h>

#include "cli/pictures/recorded_check.hpp"
#include "cli/study/last_verdict.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cli {
namespace {

using debugger::CannotStart;
using debugger::Frontend;
using judge::Row;

debugger::Subject program_to_debug(const judge::RunOptions& first) {
  const auto launch = [first](const debugger::Start& how, Frontend& frontend) {
    judge::RunOptions options = first;
    options.arguments = how.arguments.value_or(first.arguments);
    try {
      auto debuggee = judge::start_debuggee(
          options, how.input, [&](const protocol::Finding& error) { frontend.show(error); });
      if (debuggee) return std::move(*debuggee);
    } catch (const std::exception& error) {
      support::pass_on_interrupt();
      frontend.show(judge::obstacle_from(error));
      throw CannotStart{judge::not_judged};
    }
    throw CannotStart{judge::not_passed};
  };
  return {launch, first.ignored_kinds};
}

// The one that failed, or else one of a size that is easy to follow.
const RecordedCall& call_to_debug(const RecordedCheck& check, std::optional<std::uint64_t> size,
                                  Frontend& frontend) {
  const protocol::Finding* mistake = check.first_mistake();
  if (check.calls.empty() || check.verdict.obstacle) {
    if (check.verdict.obstacle) frontend.show(*check.verdict.obstacle);
    for (const protocol::Finding& error : check.verdict.rows[Row::answers].findings)
      frontend.show(error);
    frontend.say("The lab cannot call this file, so there is nothing to step through.");
    throw CannotStart{check.verdict.failed() ? judge::not_passed : judge::not_judged};
  }
  if (!size && mistake &&
      std::ranges::count(check.calls, mistake->size,
                         [](const RecordedCall& one) { return one.call.size; }) != 0)
    size = mistake->size;
  return *check.pick(size, [&](const judge::Call& call) {
    return int(mistake || (!call.launches.empty() && !call.is_sampled()));
  });
}

void introduce(const RecordedCheck& check, const judge::Call& call, Frontend& frontend) {
  const protocol::Finding* mistake = check.first_mistake();
  const bool has_failed = mistake && mistake->size.value_or(call.size) == call.size;
  const std::string size =
      has_failed && !mistake->shape.empty() ? mistake->shape : "n = " + support::grouped(call.size);
  frontend.say(fmt::format(
      "Debugging {} on the simulator, in the check's call with {}{}{}", check.verdict.file, size,
      has_failed ? ", which fails: " + mistake->title + "."
      : mistake  ? "."
                 : ". The check finds no wrong answer and no fault.",
      call.is_sampled() ? " It is so large that only some of its blocks are run." : ""));
  if (!has_failed || !call.faults.empty()) return;
  frontend.say("This is how it ended in the check:");
  frontend.show(*mistake);
}

// The check is made as usual, and then again with -G, as far as the call that is wanted.
judge::Debuggee start_lesson(const course::Lesson& lesson, const course::CheckOptions& options,
                             std::optional<std::uint64_t> size, Frontend& frontend) {
  RecordedCheck check = record_check(lesson, options, {});
  const Unoptimised unoptimised;
  // Such a build may fail sooner, and then that is the call to look at.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const judge::Call call = call_to_debug(check, size, frontend).call;
    judge::Handover handover{call.identity};
    course::CheckOptions again = options;
    again.handover = &handover;
    RecordedCheck second = record_check(lesson, again, {});
    if (handover.debuggee) {
      introduce(check, call, frontend);
      return std::move(*handover.debuggee);
    }
    check = std::move(second);
  }
  frontend.say("This lesson's check does not make the same calls twice, so none can be debugged.");
  throw CannotStart{judge::not_judged};
}

}  // namespace

debugger::Subject subject_to_debug(const DebugRequest& request) {
  if (request.is_program()) {
    if (request.file || request.size || request.seed)
      throw support::UsageError("--file, --size and --seed go with a lesson.");
    return program_to_debug(checked(request.program));
  }
  course::Lesson lesson = course::find_lesson(request.lesson);
  if (lesson.needs_mpi)
    throw support::UsageError(fmt::format(
        "Lesson {0} has no kernel to step through. Try: ./lab show {0}", lesson.number));
  std::erase_if(lesson.suites, [](const auto& suite) { return suite.row > Row::faults; });
  const std::filesystem::path file = file_of(request, lesson);
  const std::uint64_t seed = request.seed.value_or(last_seed(lesson).value_or(0));
  const auto launch = [=, size = request.size](const debugger::Start& how, Frontend& frontend) {
    if (how.arguments) frontend.say("A lesson takes no arguments.");
    return start_lesson(lesson, {file, seed, false}, size, frontend);
  };
  return {launch, {}, true};
}

}  // namespace lab::cli
