#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// The two accesses of a race, in the order of its first two sites.
struct Clash {
  struct Side {
    std::uint64_t block;
    unsigned thread;
  };
  const sim::Region* region;
  std::size_t offset;
  unsigned element_bytes;
  std::array<Side, 2> sides;
};

struct Finding {
  std::string kind;     // One of those in docs/grading.md.
  std::string title;    // A few words.
  std::string message;  // What happened.
  std::string advice;   // The likely cause, and what to do.
  std::vector<Site> sites;
  std::optional<Clash> clash = {};
};

inline void add_origin(Finding& finding, const sim::Region& region) {
  if (region.name.empty() && !region.allocated_at.empty())
    finding.sites.push_back({"allocated here", {}, region.allocated_at});
  if (region.freed) finding.sites.push_back({"freed here", {}, region.freed_at});
}

// Hands findings on, and folds the repeats of one mistake into its first.
class Findings {
 public:
  explicit Findings(std::function<void(const Finding&)> sink) : sink_(std::move(sink)) {}

  // True the first time that it is asked about these places. `variant` tells apart the things
  // that can go wrong at one place.
  bool first(const void* place, const void* other = nullptr, int variant = 0) {
    return seen_.insert({place, other, variant}).second;  // emplace() would allocate each time.
  }
  void add(const Finding& finding) const {
    sink_(finding);
    if (witness) witness(finding);
  }
  void forget() { seen_.clear(); }

  std::function<void(const Finding&)> witness;  // Also hears of each.

 private:
  std::function<void(const Finding&)> sink_;
  std::set<std::tuple<const void*, const void*, int>> seen_;
};

}  // namespace lab::analyses
