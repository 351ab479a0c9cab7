#include <doctest/doctest.h>
#include <fmt/format.h>

#include <regex>

#include "common/cases.hpp"
#include "harness.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::cases::lesson02 {
namespace {

constexpr unsigned no_such_device = 99;
constexpr unsigned too_many_threads = 1025;

// The first line of uses.cuh that has a macro on it, from the one with these words onwards.
Location use_after(std::string_view words) {
  const std::filesystem::path file = grading().lesson().folder / "uses.cuh";
  const std::string text = read_file(file).value_or("");
  const std::vector<std::string_view> lines = split_lines(text);
  const auto holding = [](std::string_view part) {
    return [part](std::string_view line) { return line.find(part) != std::string_view::npos; };
  };
  const auto line =
      std::find_if(std::ranges::find_if(lines, holding(words)), lines.end(), holding("CUDA_CHECK"));
  if (line == lines.end()) throw CannotJudge(shown_path(file) + " has been changed.");
  return {shown_path(file), unsigned(line - lines.begin()) + 1, std::string(trim(*line)), {}};
}

Finding breaks_before_else(std::string message, const Location& use) {
  return {
      "wrong-answer",
      "a macro that breaks before `else`",
      std::move(message),
      "With the caller's semicolon, the macro must make exactly one statement. A function call "
      "does, and so does "
      "`do { ... } while (0)`. Braces alone do not, since the semicolon after them ends the `if`.",
      {use}};
}

Finding hides(const std::string& name) {
  return {"wrong-answer",
          "a macro that hides the caller's variable",
          fmt::format("The macro declares a variable called `{}`, so the call that is pasted after "
                      "it gets that one, not the caller's.",
                      name),
          "Declare nothing in the macro: hand the result to a function.",
          {use_after(fmt::format("see({},", name))}};
}

Finding explain(Finding error) {
  if (error.locations.empty() || !error.locations[0].file.ends_with("uses.cuh")) return error;
  const Location& at = error.locations[0];
  for (const char* function : {" before_an_else(", " launch_before_an_else("})
    if (const Location use = use_after(function); at.line == use.line + 1)
      return breaks_before_else(
          "The `else` on the next line does not compile: by then its `if` has ended.", use);
  if (std::smatch name; error.message.find("initializer") != std::string::npos &&
                        std::regex_search(at.text, name, std::regex(R"(see\((\w+),)")))
    return hides(name.str(1));
  error.advice =
      "The macro does not compile where this line uses it. Keep both macros' names, and define "
      "them in both builds.";
  return error;
}

struct Used {
  LabUse use;
  Call call;

  std::ptrdiff_t calls_of(std::string_view name) const {
    return std::ranges::count(call.timeline, name, &Event::name);
  }
};

struct Build {
  std::string name;
  Program program;

  Used use(LabUse::Which which, unsigned argument, bool with_memory = true,
           Worker::Target target = Worker::simulator) const {
    Worker worker = grading().run_learner(program, target);
    const Shared<LabUse> shared(worker, {which, argument, false, false, success, {}});
    const Buffer where = with_memory ? worker.allocate("where", sizeof(int)) : Buffer{};
    Call call = worker.call(
        in_harness("lab_use"), {shared.address(), where.address},
        {.timeline = true, .provoked = {"api-error", "launch-error", "invalid-pointer"}});
    const LabUse result = shared.read();
    if (!worker.usable())
      fail({"no-answer", "no exception", "The fault below stops the program.",
            "Throw a std::runtime_error, so that the caller can decide what to do."});
    return {result, std::move(call)};
  }

  [[noreturn]] void reject(Finding finding) const {
    finding.message = fmt::format("In a {} build: {}", name, finding.message);
    fail(std::move(finding));
  }

  void require_quiet(const Used& used, const Location& use) const {
    if (used.use.threw)
      reject({"wrong-answer",
              "an exception when nothing failed",
              fmt::format("this throws \"{}\".", std::string_view(used.use.text)),
              "Throw only if the result is not cudaSuccess.",
              {use}});
  }

  // `error` may be the start of the name.
  void require_thrown(const Used& used, const Location& use, const std::string& error,
                      Finding if_silent) const {
    if_silent.locations = {use};
    if (!used.use.threw) reject(std::move(if_silent));
    const std::string text = used.use.text;
    const auto mismatch = [&](const std::string& part) {
      return Mismatch{fmt::format("any text with {} in it", part), '"' + text + '"'};
    };
    if (text.find(error) == std::string::npos)
      reject({"wrong-answer",
              "an exception without the error's name",
              "this throws, but does not name the error.",
              "Give cudaGetErrorName the result of the one call that failed.",
              {use},
              {},
              mismatch(error)});
    if (!std::regex_search(text, std::regex(fmt::format(
                                     R"(uses\.cuh[^]*\b{0}\b|\b{0}\b[^]*uses\.cuh)", use.line))))
      reject({"wrong-answer",
              "the wrong file and line",
              "this throws, but does not point here.",
              "__FILE__ and __LINE__ give the place where they stand once macros are pasted in. So "
              "they belong in the macro, not in a function.",
              {use},
              {},
              mismatch(fmt::format("uses.cuh and {}", use.line))});
  }
};

const std::vector<Build>& builds() {
  return grading().shared<std::vector<Build>>([] {
    const std::filesystem::path& folder = grading().lesson().folder;
    const auto start = [&](std::vector<std::string> defines) {
      return std::async(std::launch::async, compile, grading().learner().source(),
                        CompileOptions{.card = grading().card().value_or(Card{}).architecture,
                                       .defines = std::move(defines),
                                       .include_folders = {folder},
                                       .epilogue = read_file(folder / "harness.cu").value_or("")});
    };
    std::array compiling{std::pair{"debug", start({})},
                         std::pair{"release (NDEBUG)", start({"NDEBUG"})}};
    std::vector<Build> done;
    for (auto& [name, future] : compiling) {
      const Compiled compiled = future.get();
      if (!compiled.program) fail(explain(compiled.errors.at(0)));
      done.push_back({name, *compiled.program});
    }
    return done;
  });
}

void require_call_checked(const Build& build, Worker::Target target) {
  const Location use = use_after(" alone(");
  const Used fine = build.use(LabUse::alone, 0, false, target);
  const Used failed = build.use(LabUse::alone, no_such_device, false, target);
  for (const Used* used : {&fine, &failed}) {
    const std::ptrdiff_t calls = target == Worker::card ? 1 : used->calls_of("cudaSetDevice");
    if (calls == 0)
      build.reject({"wrong-answer",
                    "a macro that drops the call",
                    "cudaSetDevice is never called.",
                    "The call is the macro's argument, so a macro that leaves it out, as assert() "
                    "does under NDEBUG, removes the work with the check.",
                    {use}});
    if (calls > 1)
      build.reject({"wrong-answer",
                    "a macro that makes its call twice",
                    fmt::format("cudaSetDevice is called {} times{}.", calls,
                                used == &failed ? " when it fails" : ""),
                    "Each mention of `call` in the macro pastes the whole call again. Mention it "
                    "once, and keep the result.",
                    {use}});
  }
  build.require_quiet(fine, use);
  build.require_thrown(
      failed, use, error_name(invalid_device),
      {"wrong-answer", "a failed call goes unreported", "this call fails, and nothing is thrown.",
       "Calls fail in every build, and checking one costs a single comparison."});
}

void require_launch_checked(const Build& build, Worker::Target target) {
  const Location use = use_after(" after_a_launch(");
  build.require_quiet(build.use(LabUse::after_a_launch, 1, true, target), use);
  const Used refused = build.use(LabUse::after_a_launch, too_many_threads, true, target);
  build.require_thrown(
      refused, use, "cudaErrorInvalid",
      {"wrong-answer", "a refused launch goes unreported",
       "the launch before this line is refused, and nothing is thrown.",
       "Only cudaGetLastError() tells of that. It does not wait, so every build can afford it."});
  if (refused.use.left_behind != success)
    build.reject(
        {"wrong-answer",
         "an error is left behind",
         "this reports the refused launch, but the last error still holds it. If the caller "
         "catches the exception and goes on, it is blamed on the next good launch.",
         "cudaPeekAtLastError() only looks, and leaves the error behind. cudaGetLastError() also "
         "empties it.",
         {use},
         {},
         Mismatch{error_name(success), error_name(refused.use.left_behind)}});
}

}  // namespace

TEST_SUITE("answers/macros") {
  TEST_CASE("each macro is one statement") {
    for (const Build& build : builds())
      for (const auto& [which, function] :
           {std::pair{LabUse::before_an_else, " before_an_else("},
            {LabUse::launch_before_an_else, " launch_before_an_else("}})
        for (const bool wanted : {true, false}) {
          const Used used = build.use(which, wanted);
          build.require_quiet(used, use_after(function));
          if (used.use.returned != wanted)
            build.reject(
                breaks_before_else("the `else` on the next line joins an `if` inside the macro, "
                                   "and runs at the wrong times.",
                                   use_after(function)));
        }
  }

  TEST_CASE("a call is made once, and its failure names the caller's line") {
    for (const Build& build : builds()) require_call_checked(build, Worker::simulator);
  }

  TEST_CASE("the caller's variables keep their meaning") {
    for (const Build& build : builds())
      if (const Used used = build.use(LabUse::beside_variables, 0); used.use.text[0] != '\0')
        fail(hides(used.use.text));
  }

  TEST_CASE("a refused launch is reported, and in a debug build so is a fault") {
    for (const Build& build : builds()) require_launch_checked(build, Worker::simulator);
    const Build& debug = builds().front();
    debug.require_thrown(
        debug.use(LabUse::after_a_launch, 1, false), use_after(" after_a_launch("),
        error_name(illegal_address),
        {"wrong-answer", "a kernel's fault goes unreported",
         "the kernel before this line follows a null pointer, and nothing is thrown.",
         "A launch returns before the kernel has run. Wait with cudaDeviceSynchronize(), and check "
         "what that returns."});
    grading().summarise("every use in uses.cuh, in a debug and a release build");
  }

  TEST_CASE("a card gives the same exceptions") {
    if (grading().has_faults()) return;
    grading().with_card([](const Card&) {
      require_call_checked(builds().back(), Worker::card);
      require_launch_checked(builds().front(), Worker::card);
    });
  }
}

TEST_SUITE("technique/macros") {
  TEST_CASE("a release build does not wait") {
    const Build& release = builds().back();
    for (const auto& [which, argument, function] :
         {std::tuple{LabUse::alone, 0U, " alone("},
          {LabUse::after_a_launch, 1U, " after_a_launch("}})
      for (const Event& call : release.use(which, argument).call.events(Event::call))
        if (call.name.ends_with("Synchronize"))
          release.reject({"technique",
                          "a release build that waits",
                          fmt::format("this calls {}.", call.name),
                          "Waiting after every launch keeps the host and the GPU from working at "
                          "once. It is the one check to leave out under NDEBUG: a fault still "
                          "comes back, from some later call.",
                          {use_after(function)}});
    grading().summarise("a release build does not wait");
  }
}

}  // namespace lab::cases::lesson02
