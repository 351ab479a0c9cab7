#include "runtime/unready_timings.hpp"

#include "runtime/guard.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {

bool UnreadyTimings::has_failed(const Work& start, const Work& stop) const {
  return asked_at_.contains({start.serial, stop.serial});
}

void UnreadyTimings::failed(const Work& start, const Work& stop) {
  const auto [entry, added] = asked_at_.try_emplace({start.serial, stop.serial}, host_stack());
  const protocol::HostStack& where = entry->second;
  if (!added || polling_.contains(where) || unanswered_.contains(where)) return;
  unanswered_[where] = {.id = protocol::Id::elapsed_time_not_ready,
                        .arguments = {{"call", "cudaEventElapsedTime"},
                                      {"error", "cudaErrorNotReady"},
                                      {"which", stop.started ? "start" : "stop"}},
                        .sites = {{.addresses = where}}};
  tell_guard();
}

void UnreadyTimings::succeeded(const Work& start, const Work& stop) {
  const auto entry = asked_at_.extract({start.serial, stop.serial});
  if (!entry) return;
  polling_.insert(entry.mapped());
  if (unanswered_.erase(entry.mapped()) != 0) tell_guard();
}

std::vector<protocol::Diagnostic> UnreadyTimings::diagnostics() const {
  std::vector<protocol::Diagnostic> all;
  all.reserve(unanswered_.size());
  for (const auto& [where, diagnostic] : unanswered_) all.push_back(diagnostic);
  return all;
}

// A program that checks its errors may well abort at this one.
void UnreadyTimings::tell_guard() const {
  std::string lines;
  for (const auto& [where, diagnostic] : unanswered_) lines += line_of(diagnostic);
  guard::set_last_words(lines);
}

}  // namespace lab::runtime
