// Follows each thread through the source: which statement it is in, and what its variables hold.
#pragma once

#include <deque>

#include "inspector/code.hpp"
#include "simulator/observer.hpp"

namespace lab::inspector {

using debug::Time;

// A variable that lives in registers, for all the lanes of a warp.
struct Held {
  sim::Lanes values{};
  std::array<Time, sim::warp_size> written{};
  sim::Mask set = 0;
};

struct WarpProgress {
  std::unordered_map<std::uint64_t, Held> variables;  // By key().
  std::vector<sim::Mask> set_registers;
  std::vector<bool> set_stack;  // A byte is unset again when a new call's frame covers it.
  std::vector<std::array<std::uint32_t, sim::warp_size>> statements;  // By depth.
  Time started = 0;                                                   // Its block.
  Time last_step = 0;

  static std::uint64_t key(std::uint32_t register_base, std::uint32_t slot) {
    return std::uint64_t{register_base} << 32 | slot;
  }
  static WarpProgress& of(const sim::Warp& warp) { return warp.shadow.get<WarpProgress>(); }
};

// The op that is about to run, or is running.
struct Step {
  const sim::Warp* warp = nullptr;
  const sim::Op* op = nullptr;
  sim::Mask lanes = 0;
  sim::Mask arrived = 0;  // From another line.
  sim::Mask entered = 0;  // At the first line of a function.
  Time time = 0;
};

// A copy or a fill by the host.
struct HostWrite {
  Time time;
  sim::Address address;
  std::size_t bytes;
  sim::HostStack where;
};

// It must be told of each event before any observer that could stop there.
class Tracker {
 public:
  explicit Tracker(Symbols::Fetch fetch) : symbols(std::move(fetch)) {}

  void on_launch(const sim::Launch& launch);
  void on_launch_end();
  void on_block_start(const sim::Block& block);
  void on_block_end(const sim::Block& block);
  void on_step(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes);
  static void on_access(const sim::Access& access);
  void on_transfer(const sim::Transfer& transfer);
  void tick() { ++time_; }

  Time time() const { return time_; }
  Time launch_start() const { return launch_start_; }
  const sim::Launch* launch() const { return launch_; }
  const Code& code() const { return *code_; }
  const Step& step() const { return step_; }
  unsigned depth(const sim::Warp& warp, const sim::Op& op) const;  // Of the running lanes' calls.
  const std::map<std::uint64_t, const sim::Block*>& blocks() const { return blocks_; }
  const sim::Warp* warp_of(debug::Thread thread) const;  // Null unless its block is running.
  bool has_ended(std::uint64_t block) const;
  std::uint64_t blocks_ended() const { return blocks_ended_; }
  const std::deque<HostWrite>& host_writes() const { return host_writes_; }

  Symbols symbols;
  sim::Memory* memory = nullptr;
  // Only for a sample of a large grid, where nobody knows what memory is set. It fills in inputs.
  void (*supply)(const sim::Region&, std::size_t offset, std::size_t bytes) = nullptr;

 private:
  void enter(const sim::Warp& warp, const sim::Op& op, sim::Mask lanes) const;
  void bind(const sim::Warp& warp, const Binding& binding, sim::Mask lanes) const;

  std::map<const sim::Program*, Code> codes_;
  const Code* code_ = nullptr;
  const sim::Launch* launch_ = nullptr;
  std::map<std::uint64_t, const sim::Block*> blocks_;
  std::map<std::uint64_t, std::uint64_t> ended_;  // A bit for each block.
  std::uint64_t blocks_ended_ = 0;
  std::deque<HostWrite> host_writes_;
  Step step_;
  Time time_ = 0;
  Time launch_start_ = 0;
};

inline debug::Thread thread_of(const sim::Warp& warp, unsigned lane) {
  return {warp.block().index(), warp.thread(lane)};
}

}  // namespace lab::inspector
