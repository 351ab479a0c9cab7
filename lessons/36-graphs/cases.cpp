#include <fmt/format.h>

#include "course/findings.hpp"
#include "course/lesson.hpp"

namespace lab::course::lesson36 {

using namespace cases;

const Size n{"n", 1, 1 << 20};
const Size steps = setting("steps", {3, 1, 2, 8});
constexpr unsigned timed_steps = 200;

std::vector<unsigned> evolved(std::vector<unsigned> ring, std::size_t steps, unsigned factor) {
  const std::size_t n = ring.size();
  for (std::vector<unsigned> next(n); steps-- > 0; ring.swap(next))
    for (std::size_t i = 0; i < n; ++i)
      next[i] = ring[i] * factor + (ring[i == 0 ? n - 1 : i - 1] ^ ring[i + 1 == n ? 0 : i + 1]);
  return ring;
}

const auto evolve =
    lesson<void(const unsigned*, unsigned*, unsigned*, unsigned, unsigned, unsigned)>(
        "evolve", input("in", n), output("out", n), scratch("scratch", n), n, steps,
        value("factor", {3U, 1'664'525U}))
        .reference([](auto in, auto out, auto /*n*/, auto steps, auto factor) {
          std::vector<unsigned> ring;
          for (const unsigned cell : in) ring.push_back(cell);
          ring = evolved(ring, steps, factor);
          for (std::size_t i = 0; i < ring.size(); ++i) out[i] = ring[i];
        })
        .work(n * steps, "cells")
        .first(100, 3)
        .first(33, 500)
        .first(300, 499)
        .affordable(4096, timed_steps)
        .awkward(300'007, 3)
        .timed(4096, timed_steps)
        .times_the_host()
        .titled("a wrong cell")
        .advice(
            "Check which buffer each step reads and which it writes, and that there are `steps` of "
            "them.")
        .peer("plain launches")
        .benchmarked(
            {"500 steps", {{1 << 10, 500}, {1 << 12, 500}, {1 << 16, 500}, {1 << 20, 500}}});

const Function function{"evolve", evolve.signature, {}};

struct Outcome {
  const char* changed;  // The one argument that differs from the call before, if any does.
  Call call;
  bool is_right;
};

// A graph that is kept goes wrong only when a call is much like the one before.
std::vector<Outcome> call_again_and_again() {
  constexpr std::size_t cells = 600;
  Worker worker = grading().run_learner(Worker::simulator);
  std::mt19937_64 random = random_for(cells, 0);
  const auto allocate = [&](const char* name) {
    return worker.allocate(name, cells * sizeof(unsigned), sizeof(unsigned));
  };
  Buffer in = allocate("in");
  Buffer out = allocate("out");
  Buffer spare = allocate("scratch");
  std::size_t length = cells;
  std::size_t count = 64;
  unsigned factor = 3;
  std::vector<Buffer> given_up;
  std::vector<Outcome> outcomes;
  const auto call = [&](const char* changed) {
    std::vector<unsigned> ring(cells);
    for (unsigned& cell : ring) cell = unsigned(random());
    worker.upload(in, ring);
    for (const Buffer& buffer : {out, spare}) worker.poison(buffer);
    for (const Buffer& buffer : given_up) worker.poison(buffer);
    const Call made =
        worker.call(function, {in.address, out.address, spare.address, length, count, factor},
                    {.size = length, .timeline = true});
    require_alive(worker, length);
    ring.resize(length);
    const auto is_untouched = [&](const Buffer& buffer) {
      return worker.download<unsigned>(buffer)[0] == Worker::poison_word;
    };
    outcomes.push_back({changed, made,
                        worker.download<unsigned>(out.part(0, length * sizeof(unsigned))) ==
                                evolved(ring, count, factor) &&
                            std::ranges::all_of(given_up, is_untouched)});
  };
  call(nullptr);
  call(nullptr);
  call(nullptr);
  for (const auto& [buffer, name] : {std::pair{&in, "in"}, {&out, "out"}, {&spare, "scratch"}}) {
    given_up.push_back(std::exchange(*buffer, allocate(name)));
    call(name);
  }
  factor = 5;
  call("factor");
  length = 100;
  call("n");
  count = 66;
  call("steps");
  // What was held before the last change must not be taken for what is held now.
  count = 64;
  call("steps");
  // Nor must what was held before an update.
  for (const unsigned next : {3U, 5U}) {
    factor = next;
    call("factor");
  }
  return outcomes;
}

const std::vector<Outcome>& outcomes() {
  return grading().shared<std::vector<Outcome>>(call_again_and_again);
}

std::vector<Event> calls_named(const Call& call, std::initializer_list<std::string_view> starts) {
  std::vector<Event> calls = call.events(Event::call);
  std::erase_if(calls, [&](const Event& made) {
    return std::ranges::none_of(
        starts, [&](std::string_view start) { return made.name.starts_with(start); });
  });
  return calls;
}

LAB_CASES("graphs", evolve)

TEST_SUITE("answers/graphs") {
  TEST_CASE("each argument may change alone") {
    if (grading().has_faults()) return;
    for (const auto& [changed, call, is_right] : outcomes()) {
      if (is_right) continue;
      const std::vector<Event> launches = calls_named(call, {"cudaGraphLaunch"});
      if (!changed || launches.empty())
        fail({.kind = "wrong-answer",
              .title = "a wrong cell",
              .message = "The answer is wrong in a call that is much like the one before it.",
              .advice = "Look at what is kept between calls. The same buffer can hold new numbers.",
              .size = call.size});
      fail({.kind = "wrong-answer",
            .title = "a stale graph",
            .message = fmt::format("Only `{}` differs from the call before, and this launch does "
                                   "not follow the change.",
                                   changed),
            .advice =
                "A graph keeps the arguments that its kernels had when it was captured. Compare "
                "all six with the last call's. If one differs, capture again, and update the "
                "executable graph or, if that is refused, make a new one. Either way, keep the "
                "new arguments for the next comparison.",
            .locations = line_of(launches[0].site),
            .size = call.size});
    }
  }
}

TEST_SUITE("technique/graphs") {
  TEST_CASE("a graph is made once, and then updated") {
    constexpr std::size_t most_launches = 16;
    const Call& repeated = outcomes()[2].call;
    if (const auto made = calls_named(repeated, {"cudaGraphInstantiate"}); !made.empty())
      fail(
          {"technique", "a graph that is made anew for each call",
           "This runs in a call whose arguments are all the same as the last call's.",
           "Making a graph takes longer than launching its kernels one by one. Keep the executable "
           "graph in a `static` variable, with the arguments that it was made for.",
           line_of(made[0].site)});
    const auto launches = calls_named(repeated, {"launch", "cudaLaunch", "cudaGraphLaunch",
                                                 "cudaGraphAdd", "cudaGraphExecKernel"});
    if (launches.size() > most_launches)
      fail({"technique", "too many calls by the host",
            fmt::format("For 64 steps, with the same arguments as the last call, the host "
                        "launches, captures or sets up work {} times; the budget is {}.",
                        launches.size(), most_launches),
            "When no argument has changed, one cudaGraphLaunch of a graph that was kept is all it "
            "takes.",
            line_of(launches[0].site)});
    for (const auto& [changed, call, is_right] : outcomes()) {
      const auto made = calls_named(call, {"cudaGraphInstantiate"});
      if (!changed || made.empty() || changed == std::string_view("steps") ||
          changed == std::string_view("n"))
        continue;
      fail({"technique", "a new graph where an update would do",
            fmt::format("This runs when only `{}` differs from the call before.", changed),
            "The nodes and edges are the same, and only their arguments differ. Capture again, and "
            "give that graph to cudaGraphExecUpdate. Instantiate only if it refuses.",
            line_of(made[0].site)});
    }
    grading().summarise(
        fmt::format("{} by the host for 64 steps (at most {}); no new graph for new buffers",
                    launches.size() == 1 ? "1 launch" : fmt::format("{} launches", launches.size()),
                    most_launches));
  }
}

}  // namespace lab::course::lesson36
