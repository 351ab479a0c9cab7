// Blocks that wait for each other. The simulator runs them in turn, so none has to; on a card, a
// value is there only when its writer has come that far.
#pragma once

#include <optional>
#include <vector>

#include "protocol/card_model.hpp"
#include "simulator/observer.hpp"
#include "timing/machine_code.hpp"

namespace lab::timing {

class Handoffs {
 public:
  struct Result {
    // The longest chain of blocks that each wait for the one before.
    double chain_cycles = 0;
    double chain_links = 0;
    // The word that most threads compete for: a lock, or one that they update by compare-and-swap.
    double turns = 0;
    double turns_nearby = 0;  // At other words of its slice of the L2 cache.
    double held_cycles = 0;   // 0 unless it is a lock.
    // Where blocks publish a partial result first, and look back over those of others.
    double look_backs = 0;
    double look_back_cycles = 0;  // For one step each.
    double window = 1;            // Blocks that one step covers.
    double meetings = 0;          // Of a block with all others, at a barrier of the grid.
    std::uint32_t op = 0;
  };

  void start_launch(const sim::Program& program, const MachineCode& code);
  bool is_needed() const { return !words_.empty(); }
  void start_block(const sim::Block& block);
  void on_strong_access(const sim::Access& access, const protocol::CardModel& card);
  // How often a loop spins depends on the simulator's order, so each wait counts once.
  void leave_out_spinning(std::span<double> executions, const MachineCode& code) const;
  const Result& result() const { return result_; }

 private:
  struct Chain {
    double cycles = 0;
    double links = 0;
  };
  struct Word {
    sim::Address address = 0;
    std::uint64_t launch = 0;
    std::optional<std::uint64_t> block = {};  // That wrote it.
    Chain chain = {};                         // When it was written.
    double turns = 0;
    double held_cycles = 0;
    std::optional<double> taken_at = {};
    bool had_partial = false;
  };
  struct OfBlock;
  struct OfWarp;

  Word& word_at(sim::Address address);  // It takes the slot over, if another word has it.
  void poll(const sim::Access& access, const protocol::CardModel& card);
  void write(const sim::Access& access, unsigned lane);
  void compete(const sim::Access& access, unsigned lane);

  const std::vector<bool>* polls_ = nullptr;  // By op.
  std::vector<double> spins_;                 // Likewise.
  std::vector<Word> words_;
  std::uint64_t launches_ = 0;
  Result result_;
};

}  // namespace lab::timing
