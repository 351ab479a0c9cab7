#include <doctest/doctest.h>
#include <fmt/format.h>

#include "common/cases.hpp"
#include "harness.hpp"

namespace lab::cases::lesson03 {
namespace {

constexpr int as_this_version_says = -1;

struct Trial {
  LabScene scene;
  LabScene::Blame blame;
  int error;
  Finding if_wrong;
  bool injected = false;  // The launch is made to give `error`.

  bool harms_a_card() const {
    return scene.before >= LabScene::unseen_fault || scene.runs != LabScene::counts;
  }
};

Finding wrong(std::string title, std::string message, std::string advice) {
  return {"wrong-answer", std::move(title), std::move(message), std::move(advice)};
}

Finding refusal_missed(std::string message) {
  return wrong("a refused launch is not blamed on the launch", std::move(message),
               "Take the last error straight after the launch: waiting does not show a refusal. "
               "Any error there is the "
               "launch's, whatever its code, which differs between versions of CUDA.");
}

std::vector<Trial> trials() {
  const std::string wait =
      "A launch returns before its kernel runs. The fault shows only in a call that waits, such as "
      "cudaDeviceSynchronize().";
  const std::string sticky =
      "After a fault every real call fails, even when the last error has been emptied. Wait before "
      "the launch, and look at the result.";
  return {
      {{},
       LabScene::nobody,
       success,
       wrong("a good launch gets the blame", "Nothing is wrong with this launch.",
             "Return {Blame::nobody, cudaSuccess} if every check passes.")},
      {{.runs = LabScene::follows_null},
       LabScene::kernel,
       illegal_address,
       wrong("a kernel's fault goes unseen", "The lab passed a kernel that follows a null pointer.",
             wait)},
      {{.runs = LabScene::traps},
       LabScene::kernel,
       launch_failure,
       wrong("a kernel's fault goes unseen", "The lab passed a kernel that aborts.", wait)},
      {{},
       LabScene::launch,
       invalid_value,
       refusal_missed("The lab refused this launch as CUDA 13 refuses a block of 1025 threads."),
       true},
      {{},
       LabScene::launch,
       invalid_configuration,
       refusal_missed("The lab refused this launch as CUDA 12 refuses a block of 1025 threads."),
       true},
      {{},
       LabScene::launch,
       launch_out_of_resources,
       refusal_missed(
           "The lab refused this launch as a card refuses a block that needs too many registers."),
       true},
      {{.threads = 1025},
       LabScene::launch,
       as_this_version_says,
       refusal_missed("The lab asked for blocks of 1025 threads.")},
      {{.blocks = 0},
       LabScene::launch,
       as_this_version_says,
       refusal_missed("The lab asked for 0 blocks.")},
      {{.before = LabScene::failed_call},
       LabScene::nobody,
       success,
       wrong(
           "a stale error is blamed on a good launch",
           "Before the call, a cudaMalloc failed and its caller dealt with that. The GPU is fine.",
           "Calls that succeed leave the last error as it is. Empty it with cudaGetLastError() "
           "before the launch.")},
      {{.before = LabScene::failed_call, .threads = 1025},
       LabScene::launch,
       as_this_version_says,
       refusal_missed("The lab asked for blocks of 1025 threads, after a cudaMalloc had failed.")},
      {{.before = LabScene::unseen_fault},
       LabScene::earlier_work,
       illegal_address,
       wrong("an earlier kernel's fault is blamed on this one",
             "Before the call, the lab launched a kernel that faults, and did not wait for it.",
             sticky)},
      {{.before = LabScene::cleared_fault},
       LabScene::earlier_work,
       illegal_address,
       wrong("an earlier kernel's fault is blamed on this one",
             "Before the call, a kernel faulted, and its caller emptied the last error.", sticky)},
  };
}

std::string text_of(LabScene::Blame blame, int error) {
  constexpr std::array names{"nobody", "earlier_work", "launch", "kernel"};
  return fmt::format("{{Blame::{}, {}}}", names.at(blame), error_name(error));
}

std::pair<LabScene, Call> play(const LabScene& scene, Worker::Target target,
                               std::optional<Injection> injection = {}) {
  Worker worker = grading().run_learner(target);
  const Shared<LabScene> shared(worker, scene);
  const Buffer data = worker.allocate("data", 4 * sizeof(int));
  worker.upload(data, std::vector<int>(4));
  Call call = worker.call(in_harness("lab_play"), {shared.address(), data.address},
                          {.timeline = true,
                           .injection = injection,
                           .provoked = {"api-error", "launch-error", "invalid-pointer"}});
  const LabScene played = shared.read();
  require_alive(worker);
  return {played, std::move(call)};
}

struct LearnersLaunch {
  std::size_t place = 0;  // Among the calls.
  std::vector<Location> line;
};

const LearnersLaunch& learners_launch() {
  return grading().shared<LearnersLaunch>([] {
    const std::vector<Event> calls = play({}, Worker::simulator).second.events(Event::call);
    const auto launch = std::ranges::find(calls, "launch", &Event::name);
    if (launch == calls.end())
      fail(wrong("the kernel is not run once", "checked_launch() launches nothing.",
                 "Launch it as kernel<<<blocks, threads>>>(data)."));
    return LearnersLaunch{std::size_t(launch - calls.begin()), line_of(launch->site)};
  });
}

void require(const Trial& trial, Worker::Target target) {
  const LearnersLaunch& launch = learners_launch();
  const LabScene played =
      play(trial.scene, target,
           trial.injected ? std::optional(Injection{launch.place, trial.error}) : std::nullopt)
          .first;
  const auto reject = [&](Finding finding, Mismatch mismatch) {
    finding.locations = launch.line;
    finding.mismatch = std::move(mismatch);
    fail(std::move(finding));
  };
  const int error = trial.error == as_this_version_says ? played.refusal : trial.error;
  if (played.blame != trial.blame || played.error != error)
    reject(trial.if_wrong, {text_of(trial.blame, error), text_of(played.blame, played.error)});
  if (trial.harms_a_card()) return;

  if (played.left_behind != success)
    reject(wrong("an error is left behind",
                 "After checked_launch() returns, the last error still holds this. The next launch "
                 "or Thrust call would take the blame.",
                 "cudaPeekAtLastError() only looks. cudaGetLastError() also empties it."),
           {error_name(success), error_name(played.left_behind)});
  const int threads = trial.blame == LabScene::nobody ? int(played.blocks * played.threads) : 0;
  if (played.threads_run != threads)
    reject(wrong("the kernel is not run once", "The lab's kernel counts the threads that run it.",
                 "Launch it once, with the blocks and threads that were given."),
           {fmt::format("{} threads", threads), fmt::format("{} threads", played.threads_run)});
}

}  // namespace

TEST_SUITE("answers/launch-errors") {
  TEST_CASE("the blame goes where it belongs") {
    for (const Trial& trial : trials()) require(trial, Worker::simulator);
    grading().summarise(fmt::format(
        "the right blame in {} situations, with CUDA 12's codes and 13's", trials().size()));
  }

  // A fault on a card is logged by its driver, and other people may be using it.
  TEST_CASE("a card agrees, where no kernel faults") {
    if (grading().has_faults()) return;
    grading().with_card([](const Card&) {
      for (const Trial& trial : trials())
        if (!trial.injected && !trial.harms_a_card()) require(trial, Worker::card);
    });
  }
}

}  // namespace lab::cases::lesson03
