#include "runtime/guard.hpp"

#include <execinfo.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

#include "runtime/host_stack.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime::guard {
namespace {

constexpr std::chrono::milliseconds tick{20};
constexpr long last_ticks = std::chrono::seconds(3) / tick;
constexpr std::size_t telling_growth = std::size_t{8} << 20;
constexpr int stop_signal = SIGXCPU;

sim::Memory* device_memory = nullptr;
FaultHandler fault_handler = nullptr;
pthread_t watched;
std::atomic<bool> watching = false;
std::atomic<int> clock_stops = 0;
// Counted in ticks, so that a process that was suspended is not charged for it.
std::atomic<long> ticks_left = 0;
std::atomic<std::size_t> memory_limit = 0;
std::atomic<const char*> stopped_for = "";
std::string last_words;

// Except for pinned and managed memory, it must not allocate: the crash may be inside malloc.
void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  std::array<char, 4096> line;
  char* end = line.data();
  const auto address = reinterpret_cast<sim::Address>(info->si_addr);
  const bool bad_address = signal == SIGSEGV && info->si_code != SI_KERNEL;
  const sim::Region* region = bad_address ? device_memory->near(address) : nullptr;
  std::array<void*, 64> frames;
  const int depth = backtrace(frames.data(), frames.size());
  // After this handler and the kernel's trampoline comes the very instruction; then come returns.
  if (region && region->host_can_read() &&
      fault_handler(address, host_stack(reinterpret_cast<std::uintptr_t>(frames[2]))))
    return;

  end = fmt::format_to(end, R"({{"crash":{{"signal":{},"stopped_for":"{}","null":{},)", signal,
                       stopped_for.load(), bad_address && address < 4096);
  if (region) end = fmt::format_to(end, R"("buffer":"{:.64}",)", region->name);
  end = fmt::format_to(
      end, R"("freed":{},"site":{{"label":"","lines":[],"is_often_wrapped":false,"addresses":[)",
      region && region->freed);
  const char* separator = "";
  for (int i = 2; i < depth; ++i) {
    if (const auto offset =
            offset_in_program(reinterpret_cast<std::uintptr_t>(frames[i]) - (i > 2))) {
      end = fmt::format_to(end, "{}{}", separator, *offset);
      separator = ",";
    }
  }
  end = fmt::format_to(end, "]}}}}}}\n");
  write_report(last_words);
  write_report({line.data(), end});
  wait_until_read();
  std::signal(signal, SIG_DFL);
  raise(signal);
}

std::size_t resident_bytes() {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * std::size_t(getpagesize());
}

// Where fresh pages come slowly, as in some virtual machines, a loop that eats memory runs out of
// time first. The cause is the same, so its growth over the last ticks decides what it is called.
void keep_watch() {
  for (std::size_t earlier = 0;; std::this_thread::sleep_for(tick)) {
    if (!watching) continue;
    const std::size_t resident = resident_bytes();
    if (ticks_left >= last_ticks) earlier = resident;
    if (resident > memory_limit)
      stopped_for = "memory";
    else if (clock_stops == 0 && --ticks_left < 0)
      stopped_for = resident > earlier + telling_growth ? "growth" : "time";
    else
      continue;
    pthread_kill(watched, stop_signal);
    return;
  }
}

}  // namespace

void catch_crashes(sim::Memory& memory, FaultHandler handler) {
  fault_handler = handler;
  device_memory = &memory;
  host_stack();  // The first backtrace loads a library, which a handler must not do.
  static std::array<char, 1 << 16> spare_stack;  // For when the crash is a stack overflow.
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, stop_signal})
    sigaction(signal, &action, nullptr);
}

void watch(double host_seconds, std::size_t memory_bytes) {
  watched = pthread_self();
  ticks_left = long(std::chrono::duration<double>(host_seconds) / tick);
  memory_limit = memory_bytes;
  watching = true;
  static std::once_flag started;
  std::call_once(started, [] { HostThreads::start_own(keep_watch); });
}

void stop_watching() { watching = false; }
void stop_clock() { ++clock_stops; }
void restart_clock() { --clock_stops; }
void set_last_words(std::string lines) { last_words = std::move(lines); }

}  // namespace lab::runtime::guard
