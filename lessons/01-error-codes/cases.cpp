#include <doctest/doctest.h>
#include <fmt/format.h>

#include "common/cases.hpp"
#include "harness.hpp"

namespace lab::cases::lesson01 {
namespace {

constexpr std::size_t usual_length = 1000;

struct Squaring {
  Call call;
  int returned = success;
  std::optional<Mismatch> wrong;  // The first such element.
};

Squaring square(Worker& worker, std::size_t n, CallOptions how = {}) {
  std::mt19937_64 random = random_for(n, 0);
  std::vector<float> input(n);
  for (float& value : input) value = float(2 + random() % 98);
  const Buffer in = worker.allocate_on_host(n * sizeof(float));
  const Buffer out = worker.allocate_on_host(in.bytes);
  const Shared<int> returned(worker);
  worker.upload(in, input);
  worker.upload(out, std::vector<float>(n));
  how.size = n;
  how.timeline = true;
  Squaring result{
      worker.call(in_harness("lab_square"), {in.address, out.address, n, returned.address()}, how),
      returned.read(),
      {}};
  const std::vector<float> found = worker.download<float>(out);
  for (std::size_t i = 0; i < n && !result.wrong; ++i)
    if (found[i] != input[i] * input[i])
      result.wrong = {fmt::format("out[{}] = {}", i, input[i] * input[i]),
                      fmt::format("out[{}] = {}", i, found[i])};
  return result;
}

Call require_squares(Worker& worker, std::size_t n) {
  const Squaring result = square(worker, n);
  require_alive(worker);
  if (result.returned != success)
    fail({"wrong-answer",
          "an error comes back",
          "The lab made nothing fail in this call.",
          result.call.faults.empty() ? "Return cudaSuccess when every call succeeded."
                                     : "The error is real: see the fault below.",
          {},
          {},
          Mismatch{error_name(success), error_name(result.returned)}});
  if (result.wrong)
    fail({"wrong-answer",
          "wrong results, reported as a success",
          "square_all() returns cudaSuccess, but `out` does not hold the squares.",
          result.call.faults.empty()
              ? "Check each copy's destination, source and size in bytes."
              : "A call failed, as shown below, and nothing looked at its result.",
          {},
          n,
          result.wrong});
  return result.call;
}

Finding not_returned(const Event& failed, const Injection& injection, int returned) {
  Finding finding{
      "wrong-answer",
      fmt::format("a failed {} goes unreported", failed.name),
      fmt::format("The lab made this {} fail, and square_all() did not pass that on.", failed.name),
      "Keep what the call returns, and return it if it is the first error.",
      line_of(failed.site),
      {},
      Mismatch{error_name(injection.error), error_name(returned)}};
  if (returned != success) {
    finding.title = "a later error hides the first";
    finding.message = fmt::format(
        "The lab made this {} fail. A later call failed too, and its error is the one that came "
        "back.",
        failed.name);
    finding.advice =
        "The first error is the cause, and later ones are often its consequences. Never overwrite "
        "it, not even with the result of a cudaFree.";
  }
  return finding;
}

void require_handled(const Event& failed, const Injection& injection) {
  // Going on after a failure causes faults, but the lost error is what the learner should hear of.
  Worker lenient = grading().run_learner(Worker::simulator);
  const Squaring result =
      square(lenient, usual_length,
             {.provisional = true,
              .injection = injection,
              .provoked = {"api-error", "invalid-pointer", "out-of-bounds", "uninitialized"}});
  if (lenient.usable() && result.returned != injection.error) {
    grading().record(result.call);
    fail(not_returned(failed, injection, result.returned));
  }

  Worker strict = grading().run_learner(Worker::simulator);
  Call call = square(strict, usual_length, {.provisional = true, .injection = injection}).call;
  if (call.faults.empty() && !call.kept.empty())
    call.faults = {{"leak", "a leak after an error",
                    "square_all() returns without freeing the buffer.",
                    "Every path must reach cudaFree, so beware of an early return.",
                    line_of(call.kept[0].site, "allocated here")}};
  call.faults.resize(std::min<std::size_t>(call.faults.size(), 1));
  for (Finding& fault : call.faults) {
    if (fault.kind != "leak")
      fault.advice =
          "After a failure, skip the work that needed that call, free what was allocated (a "
          "pointer that starts as nullptr is always safe to free), and return the error.";
    fault.message = fmt::format("The lab made a {} fail. {}", failed.name, fault.message);
    fault.size.reset();
    for (const Location& line : line_of(failed.site, "made to fail"))
      fault.locations.push_back(line);
  }
  grading().record(call);
  if (!call.faults.empty()) fail(Row::faults, call.faults[0]);
}

LabTexts described(int code) {
  Worker worker = grading().run_learner(Worker::simulator);
  const Shared<LabTexts> texts(worker);
  worker.call(in_harness("lab_describe"), {std::uint64_t(code), texts.address()}, {});
  const LabTexts result = texts.read();
  require_alive(worker);
  return result;
}

void require_in(const LabTexts& texts, const std::string& part, Finding if_missing) {
  if (std::string_view(texts.described).find(part) != std::string_view::npos) return;
  if_missing.mismatch = {fmt::format("any text with \"{}\" in it", part),
                         fmt::format("\"{}\"", std::string_view(texts.described))};
  fail(if_missing);
}

}  // namespace

TEST_SUITE("answers/error-codes") {
  TEST_CASE("the squares come back from a kernel") {
    Worker worker = grading().run_learner(Worker::simulator);
    for (const std::size_t n : {usual_length, std::size_t{1}, std::size_t{70'001}}) {
      const Call call = require_squares(worker, n);
      if (call.launches.empty())
        fail({"host-sum", "the work is done on the host", "No kernel is launched.",
              "The squares are right, but the lesson is to get them from the GPU."});
      require_no_leak(call, "Call cudaFree on each buffer before returning.");
    }
  }

  TEST_CASE("whichever call fails, its error comes back and nothing leaks") {
    if (grading().has_faults()) return;
    const std::vector<Event> calls = grading().calls().front().events(Event::call);
    unsigned tried = 0;
    for (std::size_t place = 0; place < calls.size(); ++place) {
      const Event& call = calls[place];
      if (!allocates_or_frees(call) && !call.name.starts_with("cudaMem")) continue;
      const int error = call.name.starts_with("cudaMalloc") ? memory_allocation : launch_failure;
      for (const int later : {success, unknown}) require_handled(call, {place, error, later});
      ++tried;
    }
    grading().summarise(
        fmt::format("the squares, and the right error when each of {} calls fails", tried));
  }

  TEST_CASE("describe() gives the name, the meaning and an unknown error's number") {
    for (const int code : {memory_allocation, invalid_value, illegal_address}) {
      const LabTexts texts = described(code);
      require_in(texts, texts.name,
                 {"wrong-answer", "describe() lacks the error's name",
                  "The name is what you would search the documentation for.",
                  "cudaGetErrorName gives it. cudaGetErrorString gives the meaning, in words."});
      require_in(texts, texts.description,
                 {"wrong-answer", "describe() lacks the error's meaning",
                  "The meaning is what a user of the program can act on.",
                  "cudaGetErrorString gives it."});
    }
    const int code = 20'000 + int(random_for(0, 1)() % 1000);
    require_in(described(code), std::to_string(code),
               {"wrong-answer", "describe() loses an unknown error's number",
                "For a code that the runtime does not know, both functions return \"unrecognized "
                "error code\", and never a null pointer.",
                "The number is then the only clue, so put it in every description."});
  }

  TEST_CASE("the squares come back from a card") {
    if (grading().has_faults()) return;
    grading().with_card([](const Card&) {
      Worker worker = grading().run_learner(Worker::card);
      require_squares(worker, 1'000'003);
    });
  }
}

}  // namespace lab::cases::lesson01
