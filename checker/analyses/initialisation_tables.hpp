// What is known of each byte and each register.
#pragma once

#include <algorithm>

#include "analyses/initialisation.hpp"

namespace lab::analyses {
namespace unset {

using sim::Region;
using State = Initialisation::State;

inline constexpr State unwritten = 0;
inline constexpr State defined = 1;
inline constexpr State first_origin = 2;

inline bool all_are(const State* states, std::size_t count, State state) {
  State different = 0;
  for (std::size_t i = 0; i < count; ++i) different |= states[i] ^ state;
  return different == 0;
}

inline Advice advice_on_shared(const sim::Program& program) {
  const auto copies_in = [](const sim::Op& op) {
    return op.is(sim::Op::asynchronous) && op.kind == sim::Op::store &&
           op.space != ptx::Space::global;
  };
  return std::ranges::any_of(program.ops, copies_in) ? Advice::unset_or_not_copied
                                                     : Advice::uninitialized_shared;
}

// One state for each byte of a region; none while they are all the same.
class Bytes {
 public:
  bool all_defined(const Region& region) const {
    const bool starts_defined = region.kind != Region::device && region.kind < Region::shared;
    return !states_ && (filled_ || starts_defined);
  }
  State* states(const Region& region) {
    if (!states_) {
      const bool was_defined = all_defined(region);
      pages_ = sim::map_pages(region.size * sizeof(State));
      states_ = reinterpret_cast<State*>(pages_.get());
      if (was_defined) std::fill_n(states_, region.size, defined);
    }
    return states_;
  }
  void define_all() {
    *this = {};
    filled_ = true;
  }

 private:
  sim::Pages pages_;
  State* states_ = nullptr;
  bool filled_ = false;
};

// Empty until the warp first holds something undefined, which most never do.
class Registers {
 public:
  using Row = std::array<State, sim::warp_size>;

  bool clean() const { return rows_.empty(); }
  void clear() { rows_.clear(); }
  void clear_if_defined() {
    if (std::ranges::all_of(
            rows_, [](const Row& row) { return all_are(row.data(), row.size(), defined); }))
      clear();
  }
  State get(const sim::Warp& warp, sim::Reg reg, unsigned lane) const {
    const std::size_t row = std::size_t{warp.register_base()} + reg;
    return row < rows_.size() ? rows_[row][lane] : defined;  // Constants lie beyond every row.
  }
  bool is_defined(const sim::Warp& warp, sim::Reg reg) const {
    const std::size_t row = std::size_t{warp.register_base()} + reg;
    return row >= rows_.size() || all_are(rows_[row].data(), sim::warp_size, defined);
  }

  void define(const sim::Warp& warp, sim::Reg reg) {
    if (const std::size_t row = std::size_t{warp.register_base()} + reg; row < rows_.size())
      rows_[row].fill(defined);
  }

  void set(const sim::Warp& warp, sim::Reg reg, unsigned lane, State state) {
    const std::size_t row = std::size_t{warp.register_base()} + reg;
    if (row < rows_.size() || state != defined) reach(warp, row)[lane] = state;
  }

  // Each output is as undefined as the worst input.
  void pass_on(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) {
    Row worst = all_defined();
    for (const sim::Reg reg : op.in)
      if (const std::size_t row = std::size_t{warp.register_base()} + reg; row < rows_.size())
        for (unsigned lane = 0; lane < sim::warp_size; ++lane)
          worst[lane] = std::max(worst[lane], rows_[row][lane]);
    for (const sim::Reg reg : op.out) {
      Row& row = reach(warp, std::size_t{warp.register_base()} + reg);
      if (lanes == sim::all_lanes)
        row = worst;
      else
        for (const unsigned lane : sim::each(lanes)) row[lane] = worst[lane];
    }
  }

 private:
  static Row all_defined() {
    Row row;
    row.fill(defined);
    return row;
  }
  Row& reach(const sim::Warp& warp, std::size_t row) {
    if (row >= rows_.size()) {
      rows_.resize(row + 1, all_defined());
      warp.trace();
    }
    return rows_[row];
  }

  std::vector<Row> rows_;
};

}  // namespace unset

template <class Explain>
Initialisation::State Initialisation::origin(const sim::Op& op, bool harmless, Explain explain) {
  if (origins_.size() == UINT16_MAX - unset::first_origin && !origin_at_.contains(&op))
    return UINT16_MAX - 1;
  const auto [entry, added] = origin_at_.emplace(&op, origins_.size() + unset::first_origin);
  if (added) origins_.emplace_back();
  Origin& origin = origins_[entry->second - unset::first_origin];
  if (origin.launch != launches_) origin = {explain(), &op, launches_, harmless};
  return entry->second;
}

}  // namespace lab::analyses
