// Watches a launch for all that its time depends on, besides the counts of its instructions.
#pragma once

#include "timing/caches.hpp"
#include "timing/clocks.hpp"
#include "timing/contention.hpp"
#include "timing/handoffs.hpp"
#include "timing/occupancy.hpp"

namespace lab::timing {

class Monitor : public sim::Observer {
 public:
  // The cache starts empty, as it does when a lesson is timed on a card.
  void reset(const protocol::CardModel& card);
  void prepare(sim::Launch& launch) const;  // Sets its warps' clocks going.

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block) override { clocks_.end_block(block); }
  void on_access(const sim::Access& access) override;
  void on_synchronization(const sim::Synchronization& event) override {
    clocks_.on_synchronization(event);
  }
  void on_signal(const sim::Signal& signal) override { clocks_.on_signal(signal); }
  void on_completion(const sim::Completion& done) override { clocks_.on_completion(done); }
  void on_transfer(const sim::Transfer& transfer) override { l2_.transfer(transfer); }

  const protocol::CardModel& card() const { return card_; }
  // Of the last launch.
  const Traffic* traffic(std::size_t op) const {
    return slots_->of_op[op] == sim::nowhere ? nullptr : &traffic_[slots_->of_op[op]];
  }
  const std::vector<Traffic>& all_traffic() const { return traffic_; }
  double resident() const { return double(resident_); }
  const Clocks::Result& clocks() const { return clocks_.result(); }
  double crowding() const { return clocks_.crowding(); }
  const Contention::Queue& atomics() const { return contention_.queue(); }
  const Handoffs& handoffs() const { return handoffs_; }
  double l1_bytes() const { return l1_bytes_; }

 private:
  // Only instructions that access memory have a Traffic.
  struct Slots {
    std::vector<std::uint32_t> of_op;
    std::vector<bool> merges_lanes;
  };
  struct Placed {
    std::uint64_t ordinal = 0;
    std::uint64_t wave = 0;
    L1* l1 = nullptr;
  };

  static const Slots& slots_of(const sim::Program& program);
  void on_cached(const sim::Access& access, std::uint32_t slot);
  void on_shared(const sim::Access& access, Traffic::Shared& tally);

  protocol::CardModel card_;
  const Slots* slots_ = nullptr;
  std::vector<Traffic> traffic_;
  std::uint64_t resident_ = 1;  // Blocks, on one multiprocessor.
  std::uint64_t started_ = 0;
  std::uint64_t constant_line_ = 0;  // The last that was read.
  double l1_bytes_ = 0;
  std::array<L1, 2> l1_;
  L2 l2_;
  Clocks clocks_;
  Contention contention_;
  Handoffs handoffs_;
};

}  // namespace lab::timing
