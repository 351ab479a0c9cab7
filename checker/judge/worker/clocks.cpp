#include "judge/worker/clocks.hpp"

#include <dlfcn.h>
#include <sys/time.h>

#include <ctime>

namespace {

constexpr long long billion = 1'000'000'000;
thread_local lab::protocol::ClockFunction* simulated_clock = nullptr;

}  // namespace

void lab::worker::serve_clocks(protocol::ClockFunction* simulated) { simulated_clock = simulated; }

int clock_gettime(clockid_t which, timespec* time) noexcept {
  static auto* const real =
      reinterpret_cast<decltype(clock_gettime)*>(dlsym(RTLD_NEXT, "clock_gettime"));
  long long ns = 0;
  const bool is_wall = which == CLOCK_REALTIME || which == CLOCK_REALTIME_COARSE;
  if (!simulated_clock || !simulated_clock(is_wall, &ns)) return real(which, time);
  *time = {ns / billion, ns % billion};
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

clock_t clock() noexcept {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (now.tv_sec * billion + now.tv_nsec) / (billion / CLOCKS_PER_SEC);
}
