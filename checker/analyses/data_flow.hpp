// Which ops may use the values that an op makes, whatever the path between them.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>
#include <vector>

#include "simulator/observer.hpp"

namespace lab::analyses {

struct Use {
  static constexpr unsigned guard = ~0U;

  const sim::Op* op;
  unsigned input;

  bool only_moves() const;  // To another register, or into or out of a call.
  bool computes() const;    // Its result depends on the value. True of a move too.
  bool is_address() const { return op->is_access() && input == 0; }
  bool is_member_mask() const;
};

class DataFlow {
 public:
  static const DataFlow& of(const sim::Program& program);

  std::vector<Use> uses(const sim::Op& op) const;  // Of its results.
  std::vector<const sim::Op*> writers(const sim::Op& op, unsigned input) const;

  // The uses of an op's results, and of the results of those uses that `follow` accepts.
  template <class Follow>
  std::vector<Use> trace(const sim::Op& op, Follow follow) const {
    std::vector<Use> found = uses(op);
    std::set seen{&op};
    for (std::size_t i = 0; i < found.size(); ++i)
      if (const Use use = found[i]; std::invoke(follow, use) && seen.insert(use.op).second)
        for (const Use& next : uses(*use.op)) found.push_back(next);
    return found;
  }

 private:
  using Place = std::uint64_t;  // A register, or a parameter, of a routine.

  const sim::Op* ops_ = nullptr;
  std::unordered_map<Place, std::vector<Use>> readers_;
  std::unordered_map<Place, std::vector<const sim::Op*>> writers_;
  std::unordered_map<const sim::Op*, Place> parameters_;  // That each such store writes.
};

// The ops that run, or do not, by which way a branch goes.
std::vector<const sim::Op*> controlled_by(const sim::Program& program, const sim::Op& branch);

}  // namespace lab::analyses
