#pragma once

#include "analyses/diagnostics.hpp"
#include "analyses/trace.hpp"
#include "protocol/recording.hpp"

namespace lab::runtime {

// Reports what blocks do, move by move.
class Recorder : public analyses::Trace {
 public:
  explicit Recorder(const protocol::RecordOptions& options);

  // The report's size is limited, so later launches come without the counters of their lines.
  bool has_room_for_lines() const { return !state_.lines_cut; }

  void on_launch(const sim::Launch& launch) override;
  void on_finding(const protocol::Diagnostic& finding, const analyses::RacingPair* race);

 private:
  void report_block(const analyses::BlockTrace& trace) const;

  const sim::Launch* launch_ = nullptr;
  std::size_t launches_ = 0;
  std::size_t lines_ = 0;
  unsigned races_ = 0;
  protocol::Recording::State state_;
};

}  // namespace lab::runtime
