// A step back in the debugger, beside running forwards to the same place; and its memory.
#include <fmt/format.h>

#include <fstream>

#include "benchmarks/benchmarks.hpp"
#include "config.hpp"
#include "judge/timing.hpp"
#include "support/footprint.hpp"

namespace lab::benchmarks {
namespace {

constexpr int sessions = 5;
constexpr unsigned blocks = 4096;  // Of 256 threads.
constexpr double room_for_noise = 1.25;

class DebugSession {
 public:
  DebugSession(const std::string& lab, const std::string& file, const std::string& argument)
      : process_({.arguments = {"/bin/sh", "-c", R"(exec "$0" debug --no-gpu "$1" -- "$2" <&3 >&3)",
                                lab, std::filesystem::path(config::root) / file, argument},
                  .with_channel = true},
                 {.seconds = 3600}) {
    await("Launch 1");
  }

  double seconds_for(const std::string& command, std::string_view expected = {}) {
    const auto start = std::chrono::steady_clock::now();
    process_.send(command + "\n");
    await(expected);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  // Of all its processes, with each page that they share counted once.
  double megabytes() const {
    double kilobytes = 0;
    for (const pid_t member : family_of(process_.id())) {
      std::ifstream sizes(fmt::format("/proc/{}/smaps_rollup", member));
      for (std::string word; sizes >> word;)
        if (double size = 0; word == "Pss:" && sizes >> size) kilobytes += size;
    }
    return kilobytes / 1000;
  }

 private:
  void await(std::string_view expected) {
    std::string reply;
    while (!reply.ends_with("(lab) "))
      if (!process_.receive(reply)) throw std::runtime_error(reply + process_.take_output());
    if (reply.find(expected) == std::string::npos) throw std::runtime_error(reply);
  }

  Process process_;
};

DebugSession start_sum(const std::string& lab) {
  return {lab, "checker/benchmarks/block_sum.cu", std::to_string(blocks * 256)};
}

// Moving the focus is the quickest way forwards: it tests no condition.
bool time_step_back(const std::string& lab, unsigned block, bool from_end) {
  std::vector<double> forwards;
  std::vector<double> first;
  std::vector<double> later;
  for (int i = 0; i < sessions; ++i) {
    DebugSession session = start_sum(lab);
    forwards.push_back(session.seconds_for(fmt::format("cuda block {}", block), "had not started") +
                       session.seconds_for("advance 21", "out[blockIdx.x]"));
    if (from_end) {
      session.seconds_for("continue", "exited");
      session.seconds_for(fmt::format("who-wrote out[{}]", block), "was written");
    }
    first.push_back(session.seconds_for("reverse-step", from_end ? "out[blockIdx.x]" : "stride"));
    later.push_back(session.seconds_for("reverse-step 10", "stride") / 10);
  }
  const auto median_ms = [](const std::vector<double>& all) {
    return 1e3 * judge::quantile(all, 0.5);
  };
  fmt::print("| {}{} | {:.0f} ms | {:.0f} ms | {:.0f} ms |\n", block,
             from_end ? ", after the program's end" : "", median_ms(forwards), median_ms(first),
             median_ms(later));
  return median_ms(first) <= median_ms(forwards);
}

bool weigh_steps(const std::string& lab) {
  DebugSession sum = start_sum(lab);
  sum.seconds_for(fmt::format("cuda block {}", blocks - 1));
  std::vector<double> sizes;
  for (int steps = 0; steps < 5000;) {
    sum.seconds_for("next 25", "stride");
    sum.seconds_for("reverse-next 25");
    if (steps += 50; steps != 50 && steps != 500 && steps != 5000) continue;
    sizes.push_back(sum.megabytes());
    fmt::print("| {} steps, half of them back | {:.0f} MB |\n", steps, sizes.back());
  }
  const bool is_level = sizes.back() <= room_for_noise * sizes.front();

  DebugSession loop(lab, "checker/tests/debugger/stops.cu", "long");
  sizes.clear();
  for (const unsigned turn : {100'000, 1'000'000, 10'000'000}) {
    loop.seconds_for(fmt::format("tbreak 42 if turn == {}", turn), "stops.cu:42.");
    loop.seconds_for("continue", "sum +=");
    loop.seconds_for("reverse-next", "for (");
    sizes.push_back(loop.megabytes());
    fmt::print("| {} turns of a loop, and a step back | {:.0f} MB |\n", turn, sizes.back());
  }
  return is_level && sizes.back() <= room_for_noise * sizes.front();
}

}  // namespace

bool measure_stepping(const std::string& lab) {
  fmt::print(
      "| Block | Forwards to it | The first step back | Each of the next ten "
      "|\n|---|---|---|---|\n");
  bool on_target = true;
  for (const unsigned block : {blocks / 100, blocks / 10, blocks / 2, blocks - 1})
    on_target &= time_step_back(lab, block, false);
  for (const unsigned block : {blocks / 10, blocks / 2})
    on_target &= time_step_back(lab, block, true);
  fmt::print("\n| After | Memory |\n|---|---|\n");
  return weigh_steps(lab) && on_target;
}

}  // namespace lab::benchmarks
