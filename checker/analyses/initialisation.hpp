#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "analyses/diagnostics.hpp"

namespace lab::analyses {

// Follows values that nothing has set, from the load or shuffle that brought them in. One is a
// finding when it reaches a result, a branch or an address; spare lanes may hold rubbish freely.
class Initialisation : public sim::Observer {
 public:
  // What is known of a byte or a register. Larger values name the origin of an undefined value.
  using State = std::uint16_t;

  explicit Initialisation(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}
  static void forget(const sim::Region& region);  // As if it had just been allocated.
  // For a debugger. Memory counts as set if any of its bytes is.
  static bool is_set(const sim::Region& region, std::size_t offset, std::size_t bytes);
  static sim::Mask set_lanes(const sim::Warp& warp, sim::Reg reg);

  void on_launch(const sim::Launch&) override { ++launches_; }
  void on_block_start(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_exchange(const sim::Exchange& exchange) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_printed(const sim::Printed& printed) override;
  void on_supplied(const sim::Region& region, std::size_t offset, std::size_t bytes) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  struct Origin {
    Diagnostic diagnostic{};
    const sim::Op* op = nullptr;
    std::uint64_t launch = 0;
    bool harmless = false;  // CUB's own spare cells, which it may compare as it likes.
  };

  template <class Explain>
  State origin(const sim::Op& op, bool harmless, Explain explain);
  State load(const sim::Access& access, unsigned lane, std::size_t offset, const State* bytes);
  void store(const sim::Access& access, std::size_t offset, State value);
  void use(State state);

  // In initialisation_of_tiles.cpp.
  State unset_piece(const sim::Access& access, const sim::Region& region, unsigned lane,
                    std::size_t offset, State state);
  void start_work(const sim::Access& access);
  void copy_pieces(const sim::Access& access);
  void unset_accumulators(const sim::Warp& warp);
  static void follow_matrix(const sim::Warp& warp, const sim::Op& op);

  Diagnostics& diagnostics_;
  std::uint64_t launches_ = 0;
  std::vector<Origin> origins_;
  std::map<const sim::Op*, State> origin_at_;
};

}  // namespace lab::analyses
