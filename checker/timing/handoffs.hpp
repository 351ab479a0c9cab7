// Blocks that wait for each other. The simulator runs them in turn, so none has to; on a card, a
// value is there only when its writer has come that far.
#pragma once

#include <vector>

#include "protocol/card_model.hpp"
#include "timing/machine_code.hpp"
#include "simulator/observer.hpp"

namespace lab::timing {

class Handoffs {
 public:
  struct Result {
    // The longest chain of blocks that each wait for the one before.
    double chain_cycles = 0;
    double chain_links = 0;
    double lock_links = 0;     // Of those, the ones that many threads compete for: at a lock,
    double retry_links = 0;    // or in a loop of compare-and-swap.
    double competitors = 0;    // Warps.
    // Where blocks publish a partial result first, and look back over those of others.
    double look_backs = 0;
    double look_back_cycles = 0;  // For one step each.
    double window = 1;            // Blocks that one step covers.
    double meetings = 0;  // Of a block with all others, at a barrier of the grid.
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
    double lock_links = 0;
    double retry_links = 0;
  };
  struct Word {
    sim::Address address = 0;
    std::uint64_t version = 0;
    std::uint64_t block = 0;
    Chain chain;  // When it was written.
    const sim::Op* writer = nullptr;
    bool had_partial = false;
  };
  struct OfBlock;
  struct OfWarp;

  Word& word_at(sim::Address address);
  void poll(const sim::Access& access, const protocol::CardModel& card);
  void write(const sim::Access& access, unsigned lane);

  const std::vector<bool>* polls_ = nullptr;  // By op.
  std::vector<double> spins_;                 // Likewise.
  std::vector<Word> words_;
  std::uint64_t version_ = 0;
  std::uint64_t first_version_ = 0;
  Result result_;
};

}  // namespace lab::timing
