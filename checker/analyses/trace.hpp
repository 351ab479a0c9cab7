#pragma once

#include <functional>
#include <memory>
#include <set>

#include "analyses/moves.hpp"

namespace lab::analyses {

// The moves of one block.
struct BlockTrace {
  const sim::Launch* launch = nullptr;
  std::uint64_t block = 0;
  std::vector<Move> moves;
  std::vector<std::uint64_t> turns;  // How often each warp came to the watched line.
  std::vector<sim::Region> shared;   // Stand-ins for the cluster's arrays, which die with it.
  unsigned phase = 0;
  bool cut = false;  // It made more moves than were kept.
  bool faulty = false;
  bool endless = false;
};

// Records blocks move by move: one block of each kernel and any block with a fault; or else what
// one block of each launch does at one line.
class Trace : public sim::Observer {
 public:
  using Position = std::vector<std::uint64_t>;  // A number, or x, y and perhaps z.
  struct Options {
    Position block;   // Empty for block 0, and those with faults.
    Position thread;  // Empty for all.
    std::string file;
    unsigned line = 0;        // 0 for every line.
    std::uint64_t turns = 0;  // How many visits of a warp to that line are kept.
  };

  Trace(Options options, std::function<void(const BlockTrace&)> sink)
      : options_(std::move(options)), sink_(std::move(sink)) {}

  bool line_has_code() const { return line_has_code_; }  // In the latest launch.
  std::optional<std::uint64_t> watched_thread() const { return thread_; }
  // The block that is running has a fault. So this observer must come before those that find any.
  void blame();

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_access(const sim::Access& access) override { observe(access); }
  void on_bad_access(const sim::BadAccess& access) override { observe(access); }
  void on_exchange(const sim::Exchange& exchange) override { observe(exchange); }
  void on_synchronization(const sim::Synchronization& event) override;
  void on_hazard(const sim::Hazard& hazard) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;

 protected:
  // For one that knows the source. They are told only of the turns that are kept.
  virtual bool begins_visit(const sim::Warp&, const sim::Op&) const { return true; }
  virtual std::vector<Move> on_arrival(const sim::Warp&, const sim::Op&, sim::Mask) { return {}; }
  virtual std::vector<Move> on_departure(const sim::Warp&, sim::Mask) { return {}; }
  static bool is_followed(const sim::Warp& warp);  // Step by step, since its block started.
  bool is_watched(const sim::SourceLine& line) const;

 private:
  void depart(const sim::Warp& warp, sim::Mask lanes);
  template <class Event>
  void observe(const Event& event) {
    if (!wants(event.warp)) return;
    if (std::optional<Move> move = move_of(event)) add(event.warp, std::move(*move));
  }
  bool wants(const sim::Warp& warp);
  void add(const sim::Warp& warp, Move move);
  bool involves_thread(const sim::Warp& warp, sim::Mask lanes) const;

  Options options_;
  std::function<void(const BlockTrace&)> sink_;
  std::set<const sim::Program*> kernels_seen_;
  std::size_t traces_ = 0;
  std::size_t faulty_traces_ = 0;
  std::size_t moves_made_ = 0;

  // Of the launch in progress.
  std::optional<std::uint64_t> block_;
  std::optional<std::uint64_t> thread_;
  std::vector<bool> at_line_;  // By source.
  bool line_has_code_ = false;
  std::vector<std::shared_ptr<BlockTrace>> kept_;
  const sim::Block* running_ = nullptr;
};

}  // namespace lab::analyses
