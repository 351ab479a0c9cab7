// The data races of one execution, by the definitions of PTX's memory model, one for one. It keeps
// every operation and tries every pair, so it suits only tiny kernels.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "simulator/observer.hpp"

namespace lab::tests {

class Oracle : public sim::Observer {
 public:
  using ThreadId = std::pair<std::uint64_t, unsigned>;  // A block, and a thread of it.

  struct Race {
    sim::Address place;
    ThreadId earlier;
    ThreadId later;
    auto operator<=>(const Race&) const = default;
  };
  struct Judgement {
    std::set<Race> races;
    std::size_t ordered_by_patterns = 0;  // Conflicts that barriers alone would leave as races.
  };

  Judgement judge() const;

  void on_access(const sim::Access& access) override;
  void on_synchronization(const sim::Synchronization& event) override;

 private:
  using Relation = std::vector<std::vector<bool>>;

  struct Operation {
    const sim::Op* op = nullptr;  // None for the meeting at a barrier.
    ThreadId thread = {};
    sim::Address place = 0;
    std::vector<std::size_t> after = {};  // Directly, by program order or a barrier.

    bool is_memory() const { return op && op->is_access(); }
    bool reads() const { return is_memory() && !op->out.empty(); }  // A `red` does not.
    bool writes() const { return is_memory() && op->kind != sim::Op::load; }
  };

  void add(Operation operation);
  bool same_place(std::size_t a, std::size_t b) const;
  bool in_program_order(std::size_t a, std::size_t b) const;
  bool morally_strong(std::size_t a, std::size_t b) const;
  bool observes(std::size_t write, std::size_t read) const;
  bool is_release_pattern(std::size_t first, std::size_t write) const;
  bool is_acquire_pattern(std::size_t read, std::size_t last) const;
  Relation synchronizes_with() const;
  Relation base_causality(const Relation& synchronizes) const;
  bool in_causality_order(const Relation& base, std::size_t a, std::size_t b) const;

  std::vector<Operation> operations_;  // In the order in which they ran.
  std::map<ThreadId, std::size_t> latest_;
  std::map<std::pair<std::uint64_t, unsigned>, std::vector<std::size_t>> arrived_;  // By barrier.
};

}  // namespace lab::tests
