#include "tests/kernels/oracle.hpp"

#include <utility>

namespace lab::tests {

using sim::Op;

void Oracle::add(Operation operation) {
  if (latest_.contains(operation.thread)) operation.after = {latest_[operation.thread]};
  latest_[operation.thread] = operations_.size();
  operations_.push_back(std::move(operation));
}

void Oracle::on_access(const sim::Access& access) {
  if (!access.region.is_global() && access.region.kind != sim::Region::shared) return;
  for (const unsigned lane : sim::each(access.lanes))
    add({.op = &access.op,
         .thread = {access.warp.block().index(), access.warp.thread(lane)},
         .place = access.region.base + access.offsets[lane]});
}

void Oracle::on_synchronization(const sim::Synchronization& event) {
  const std::uint64_t block = event.block.index();
  std::vector<ThreadId> threads;
  for (unsigned warp = 0; warp < event.participants.size(); ++warp)
    for (const unsigned lane : sim::each(event.participants[warp]))
      threads.emplace_back(block, (event.first_warp + warp) * sim::warp_size + lane);
  if (event.object == sim::Synchronization::fence) {
    for (const ThreadId& thread : threads) add({.op = &event.op, .thread = thread});
    return;
  }

  std::vector<std::size_t> at_warp_sync;
  auto& arrived =
      event.object == sim::Synchronization::warp ? at_warp_sync : arrived_[{block, event.number}];
  if (sim::releases(event.order))
    for (const ThreadId& thread : threads)
      if (latest_.contains(thread)) arrived.push_back(latest_[thread]);
  if (!sim::acquires(event.order)) return;
  for (const ThreadId& thread : threads) latest_[thread] = operations_.size();
  operations_.push_back({.after = std::exchange(arrived, {})});
}

// Each block has shared memory of its own.
bool Oracle::same_place(std::size_t a, std::size_t b) const {
  const Operation& x = operations_[a];
  const Operation& y = operations_[b];
  return x.is_memory() && y.is_memory() && x.place == y.place &&
         (x.place >= sim::device_window || x.thread.first == y.thread.first);
}

bool Oracle::in_program_order(std::size_t a, std::size_t b) const {
  return a < b && operations_[a].op && operations_[b].op &&
         operations_[a].thread == operations_[b].thread;
}

bool Oracle::morally_strong(std::size_t a, std::size_t b) const {
  const Operation& x = operations_[a];
  const Operation& y = operations_[b];
  const auto includes = [](const Operation& one, const Operation& other) {
    return one.op->is_strong() &&
           (one.op->scope != sim::Scope::block || one.thread.first == other.thread.first);
  };
  const bool overlap_completely =
      !x.is_memory() || !y.is_memory() || (same_place(a, b) && x.op->bytes() == y.op->bytes());
  return (x.thread == y.thread || (includes(x, y) && includes(y, x))) && overlap_completely;
}

// Observation order. The simulator's reads get the latest write.
bool Oracle::observes(std::size_t write, std::size_t read) const {
  for (std::size_t from = read; from-- > write;) {
    if (!operations_[from].writes() || !same_place(from, read)) continue;
    return morally_strong(from, read) &&
           (from == write || (operations_[from].op->kind == Op::atomic && observes(write, from)));
  }
  return false;
}

bool Oracle::is_release_pattern(std::size_t first, std::size_t write) const {
  const Op* op = operations_[first].op;
  return op && sim::releases(op->order) && operations_[write].writes() &&
         operations_[write].op->is_strong() &&
         (first == write ||
          (in_program_order(first, write) && (op->kind == Op::fence || same_place(first, write))));
}

bool Oracle::is_acquire_pattern(std::size_t read, std::size_t last) const {
  const Op* op = operations_[last].op;
  return op && sim::acquires(op->order) && operations_[read].reads() &&
         operations_[read].op->is_strong() &&
         (read == last ||
          (in_program_order(read, last) && (op->kind == Op::fence || same_place(read, last))));
}

Oracle::Relation Oracle::synchronizes_with() const {
  const std::size_t count = operations_.size();
  Relation relation(count, std::vector<bool>(count));
  for (std::size_t read = 0; read < count; ++read) {
    for (std::size_t write = 0; write < read; ++write) {
      if (!operations_[read].reads() || !observes(write, read)) continue;
      for (std::size_t first = 0; first <= write; ++first) {
        if (!is_release_pattern(first, write)) continue;
        for (std::size_t last = read; last < count; ++last)
          if (is_acquire_pattern(read, last) && morally_strong(first, last))
            relation[first][last] = true;
      }
    }
  }
  return relation;
}

// Every edge goes forwards, so one pass closes it.
Oracle::Relation Oracle::base_causality(const Relation& synchronizes) const {
  Relation relation = synchronizes;
  for (std::size_t b = 0; b < operations_.size(); ++b) {
    for (const std::size_t a : operations_[b].after) relation[a][b] = true;
    for (std::size_t between = 0; between < b; ++between)
      if (relation[between][b])
        for (std::size_t a = 0; a < between; ++a)
          if (relation[a][between]) relation[a][b] = true;
  }
  return relation;
}

// By the coherence axiom, a strong write that an observed one has replaced is as good as observed.
bool Oracle::in_causality_order(const Relation& base, std::size_t a, std::size_t b) const {
  if (base[a][b]) return true;
  if (!operations_[a].writes() || !operations_[a].op->is_strong()) return false;
  for (std::size_t read = a + 1; read <= b; ++read) {
    if (!same_place(a, read) || !operations_[read].reads() || !operations_[read].op->is_strong() ||
        (read != b && !base[read][b]))
      continue;
    for (std::size_t write = a; write < read; ++write)
      if (observes(write, read)) return true;
  }
  return false;
}

Oracle::Judgement Oracle::judge() const {
  const std::size_t count = operations_.size();
  const Relation base = base_causality(synchronizes_with());
  const Relation by_barriers = base_causality(Relation(count, std::vector<bool>(count)));
  Judgement judgement;
  for (std::size_t b = 0; b < count; ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const Operation& x = operations_[a];
      const Operation& y = operations_[b];
      if (!same_place(a, b) || (!x.writes() && !y.writes()) || morally_strong(a, b)) continue;
      if (!in_causality_order(base, a, b))
        judgement.races.insert({x.place, x.thread, y.thread});
      else
        judgement.ordered_by_patterns += !by_barriers[a][b];
    }
  }
  return judgement;
}

}  // namespace lab::tests
