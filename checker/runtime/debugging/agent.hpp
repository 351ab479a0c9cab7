// The debugger's end within a program. A stop is simply an observer's call that has not returned.
#pragma once

#include "inspector/seeker.hpp"
#include "runtime/debugging/checkpoints.hpp"

namespace lab::runtime {

// It must come before every other observer.
class Agent : public sim::Observer {
 public:
  Agent();

  void on_finding(const protocol::Diagnostic& finding, const analyses::RacingPair* race);
  void on_end(int status);

  void on_launch(const sim::Launch& launch) override;
  void on_launch_end(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block) override { tracker_.on_block_end(block); }
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) override;
  void on_access(const sim::Access& access) override;
  void on_transfer(const sim::Transfer& transfer) override { tracker_.on_transfer(transfer); }

 private:
  using Event = protocol::debug::Event;

  void load_symbols();
  void pass(const Event* moment);
  void stop_at(const Event& event, const Event* moment);
  void send(const nlohmann::json& reply) const;
  void send_stop(const Event& event, const Event* moment) const;
  bool pass_to_copy(const protocol::debug::Request& request, const std::string& line);

  inspector::Tracker tracker_;
  std::optional<inspector::Seeker> seeker_;
  Checkpoints checkpoints_;
  std::uint64_t launches_ = 0;
  std::size_t binaries_loaded_ = 0;
};

}  // namespace lab::runtime
