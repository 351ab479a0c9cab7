#include "runtime/forecast.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace lab::runtime {
namespace {

std::string roughly(double seconds) {
  return seconds < 90 ? fmt::format("{:.0f} s", std::max(seconds, 1.0))
                      : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

Forecast::Kind Forecast::kind_of(const sim::Launch& launch) {
  return {launch.program, launch.grid.volume() * launch.threads()};
}

double Forecast::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Forecast::begin() {
  start_ = std::chrono::steady_clock::now();
  ++launches_;
}

double Forecast::end(const sim::Launch& launch) {
  const double seconds = seconds_[kind_of(launch)] = elapsed();
  earlier_seconds_ += seconds;
  return seconds;
}

void Forecast::clear() {
  if (is_on_screen_.exchange(false)) std::fputs("\r\033[K", stderr);
}

// Only what is queued can be foreseen, and of that only what is like a launch that has run.
std::string Forecast::outlook(const sim::Launch& launch, double share) const {
  const auto last = seconds_.find(kind_of(launch));
  if (share == 0 && last == seconds_.end())
    return fmt::format("no block has ended after {:.1f} million instructions",
                       double(launch.steps) / 1e6);
  const double whole =
      last != seconds_.end() && share < 0.5 ? std::max(last->second, elapsed()) : elapsed() / share;
  double left = whole - elapsed();
  std::size_t queued = 0;
  for (const Ticket& work : queue_.pending()) {
    const auto* next = std::get_if<sim::Launch>(&work->operation);
    if (!next || work->started) continue;
    const auto known = seconds_.find(kind_of(*next));
    if (kind_of(*next) != kind_of(launch) && known == seconds_.end()) continue;
    left += known == seconds_.end() ? whole : known->second;
    ++queued;
  }
  return fmt::format("{:.0f}%; about {} left{}", 100 * share, roughly(left),
                     queued == 0 ? "" : fmt::format(", with {} more queued", queued));
}

void Forecast::update(const sim::Launch& launch, double share, bool is_fast) {
  const double now = earlier_seconds_ + elapsed();
  if (now < next_at_ || (launch.steps == 0 && !seconds_.contains(kind_of(launch)))) return;
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  next_at_ = is_terminal ? now + 0.5 : std::min(3 * now, now + 60);
  if (!std::exchange(has_spoken_, true) && !is_fast)
    std::fputs(
        "lab: this is taking a while. A smaller size shows most mistakes, and --fast checks only "
        "bounds.\n",
        stderr);
  clear();
  // One line of a terminal is rewritten, and must not wrap.
  const std::string line = fmt::format("lab: launch {}, {:.24}: {}", launches_,
                                       launch.program->name, outlook(launch, share));
  std::fputs((is_terminal ? line.substr(0, 79) : line + "\n").c_str(), stderr);
  is_on_screen_ = is_terminal;
}

}  // namespace lab::runtime
