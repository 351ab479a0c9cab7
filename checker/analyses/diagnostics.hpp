#pragma once

#include <array>
#include <functional>
#include <set>
#include <tuple>

#include "protocol/diagnostic.hpp"
#include "simulator/observer.hpp"

namespace lab::analyses {

using protocol::Advice;
using protocol::Diagnostic;
using protocol::Id;
using protocol::Site;

// The two accesses of a race, in the order of its first two sites.
struct RacingPair {
  struct Side {
    std::uint64_t block;
    unsigned thread;
  };
  const sim::Region* region;
  std::size_t offset;
  unsigned element_bytes;
  std::array<Side, 2> sides;
};

// Hands diagnostics on, and folds the repeats of one mistake into its first.
class Diagnostics {
 public:
  using Sink = std::function<void(const Diagnostic&, const RacingPair*)>;

  explicit Diagnostics(Sink sink) : sink_(std::move(sink)) {}

  // True the first time that it is asked about these places. `variant` tells apart the things
  // that can go wrong at one place.
  bool first(const void* place, const void* other = nullptr, int variant = 0) {
    return seen_.insert({place, other, variant}).second;  // emplace() would allocate each time.
  }
  void add(const Diagnostic& diagnostic, const RacingPair* race = nullptr) const {
    sink_(diagnostic, race);
  }
  void forget() { seen_.clear(); }

 private:
  Sink sink_;
  std::set<std::tuple<const void*, const void*, int>> seen_;
};

}  // namespace lab::analyses
