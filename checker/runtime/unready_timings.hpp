#pragma once

#include <map>
#include <set>

#include "protocol/diagnostic.hpp"
#include "runtime/work.hpp"

namespace lab::runtime {

// cudaErrorNotReady from cudaEventElapsedTime is a mistake, unless the program asks again until it
// has the time. That is known only at the end.
class UnreadyTimings {
 public:
  bool has_failed(const Work& start, const Work& stop) const;
  void failed(const Work& start, const Work& stop);
  void succeeded(const Work& start, const Work& stop);
  std::vector<protocol::Diagnostic> diagnostics() const;

 private:
  void tell_guard() const;

  std::map<std::pair<std::uint64_t, std::uint64_t>, protocol::HostStack> asked_at_;  // By serials.
  std::map<protocol::HostStack, protocol::Diagnostic> unanswered_;
  std::set<protocol::HostStack> polling_;
};

}  // namespace lab::runtime
