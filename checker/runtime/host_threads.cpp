#include "runtime/host_threads.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <set>

#include "runtime/guard.hpp"

namespace lab::runtime {
namespace {

constexpr const char* threads_folder = "/proc/self/task";
constexpr std::chrono::microseconds short_tick{100};
constexpr std::chrono::microseconds long_tick{2000};
constexpr int short_ticks = 20;  // At the start of each turn. They cost no patience.
constexpr unsigned most_overtaken = 256;

// The value is what a tick costs: a sleep will surely end, and a spin may not.
enum class Activity : std::uint8_t { blocked = 0, asleep = 1, running = 4 };

std::set<pid_t>& own_threads() {
  static std::set<pid_t> numbers;
  return numbers;
}

pid_t thread_number() { return pid_t(syscall(SYS_gettid)); }

bool is_alone() {
  struct stat folder{};
  // A folder has two links, and one more for each folder in it.
  return stat(threads_folder, &folder) != 0 || folder.st_nlink <= 3 + own_threads().size();
}

// Of the busiest thread. Every lock, join and condition of the C library waits in a futex.
Activity activity_apart_from(const std::set<pid_t>& ignored) {
  Activity most = Activity::blocked;
  std::error_code gone;
  for (const auto& thread : std::filesystem::directory_iterator(threads_folder, gone)) {
    if (ignored.contains(std::stoi(thread.path().filename()))) continue;
    long call = 0;
    if (!(std::ifstream(thread.path() / "syscall") >> call)) return Activity::running;
    if (call != SYS_futex) most = Activity::asleep;
  }
  return most;
}

}  // namespace

void HostThreads::start_own(std::function<void()> job) {
  std::promise<pid_t> number;
  std::future<pid_t> known = number.get_future();
  std::thread([job = std::move(job), number = std::move(number)]() mutable {
    number.set_value(thread_number());
    job();
  }).detach();
  own_threads().insert(known.get());
}

const HostThreads::Waiter& HostThreads::next() const {
  return *std::ranges::min_element(line_, {}, [](const Waiter& waiter) {
    return std::tuple(waiter.overtaken < most_overtaken, waiter.step, waiter.last_turn,
                      waiter.number);
  });
}

void HostThreads::lose_patience() {
  patience_ /= 2;
  saw_polling_ = true;
}

void HostThreads::take_turn(Step step) {
  if (patience_ == 0 || is_alone()) return;
  thread_local std::uint64_t last_turn = 0;
  std::condition_variable_any is_next;
  const auto self = line_.insert(
      line_.end(), {step, last_turn, thread_number(), std::this_thread::get_id(), &is_next});
  guard::stop_clock();
  int spent = 0;
  for (int ticks = 0;; ++ticks) {
    self->is_parked = true;
    is_next.wait(mutex_, [&] { return &next() == &*self; });
    std::set<pid_t> ignored = own_threads();
    for (const Waiter& waiter : line_)
      if (waiter.is_parked) ignored.insert(waiter.number);
    self->is_parked = false;
    mutex_.unlock();
    // Twice, since one thread may wake or start another while they are looked at.
    Activity others = activity_apart_from(ignored);
    if (others == Activity::blocked) others = activity_apart_from(ignored);
    if (others != Activity::blocked)
      std::this_thread::sleep_for(ticks < short_ticks ? short_tick : long_tick);
    mutex_.lock();
    if (ticks >= short_ticks) spent += int(others);
    if (&next() == &*self && (others == Activity::blocked || spent >= patience_ / 2)) {
      if (others != Activity::blocked)
        lose_patience();
      else
        patience_ -= std::min(spent, patience_ / 2);
      break;
    }
  }
  guard::restart_clock();
  if (self->overtaken >= most_overtaken && step == wait) lose_patience();
  line_.erase(self);
  for (Waiter& waiter : line_) waiter.overtaken += step < waiter.step && waiter.step != exit;
  last_turn = ++turns_;
  if (!line_.empty()) next().is_next->notify_one();
}

std::vector<std::thread::id> HostThreads::in_line() const {
  std::vector<std::thread::id> threads(line_.size());
  std::ranges::transform(line_, threads.begin(), &Waiter::thread);
  return threads;
}

}  // namespace lab::runtime
