#pragma once

#include "analyses/diagnostics.hpp"
#include "analyses/trace.hpp"
#include "inspector/tracker.hpp"
#include "protocol/recording.hpp"

namespace lab::runtime {

// Reports what blocks do, move by move.
class Recorder : public analyses::Trace {
 public:
  explicit Recorder(const protocol::RecordOptions& options);

  // The report's size is limited, so later launches come without the counters of their lines.
  bool has_room_for_lines() const { return !state_.lines_cut; }

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_finding(const protocol::Diagnostic& finding, const analyses::RacingPair* race);

 private:
  using Moves = std::vector<analyses::Move>;

  bool begins_visit(const sim::Warp& warp, const sim::Op& op) const override;
  Moves on_arrival(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  Moves on_departure(const sim::Warp& warp, sim::Mask lanes) override;
  bool tracks(const sim::Warp& warp) const { return tracker_.launch() && is_followed(warp); }
  void report_block(const analyses::BlockTrace& trace) const;

  inspector::Tracker tracker_;  // It is told only of launches that have the watched line.
  bool has_statement_ = false;  // On that line.
  const sim::Launch* launch_ = nullptr;
  std::size_t launches_ = 0;
  std::size_t lines_ = 0;
  unsigned races_ = 0;
  protocol::Recording::State state_;
};

}  // namespace lab::runtime
