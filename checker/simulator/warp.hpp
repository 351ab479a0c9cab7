#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/async.hpp"
#include "simulator/launch.hpp"

namespace lab::sim {

class Block;

// The lanes at a collective: what they brought, and what they take away.
struct Collective {
  const Op* op = nullptr;
  Mask lanes = 0;
  std::array<const Lanes*, 4> in{};
  const Lanes* masks = nullptr;
  std::array<Lanes, 2> out;
  bool shuffled = false;
  std::array<std::uint8_t, warp_size> source;  // The lane that each lane of a shuffle read.

  Mask group(unsigned lane) const { return (Mask((*masks)[lane]) & lanes) | bit(lane); }
};

// 32 threads. They run together until a branch parts them, and rejoin where its arms meet; but,
// as on cards since Volta, lanes that wait never hold up the others for good.
class Warp {
 public:
  static constexpr unsigned stalls_before_timeout = 32;

  // What some lanes last waited for in vain.
  struct Stall {
    const Op* op = nullptr;
    Mask lanes = 0;
    const Mbarrier* barrier = nullptr;
  };

  struct Frame {
    std::uint32_t registers = 0;
    std::uint32_t stack = 0;
    std::uint32_t card_stack = 0;  // What the callers' frames take on the card.
    bool operator==(const Frame&) const = default;
  };

  // Where a living lane is.
  struct Whereabouts {
    enum State : std::uint8_t { running, ready, at_barrier, at_collective, at_join };
    struct Call {
      std::uint32_t pc;  // Of the op that it waits at, or the call, or else the next to run.
      Frame frame;
    };
    State state = running;
    unsigned barrier = 0;
    std::vector<Call> calls;  // The innermost first.
  };

  Warp(Block& block, unsigned index);

  // What observers and instructions may ask.
  const Block& block() const { return *block_; }
  const Launch& launch() const { return *launch_; }
  const Program& program() const { return *launch_->program; }
  unsigned index() const { return index_; }
  unsigned thread(unsigned lane) const { return index_ * warp_size + lane; }
  Mask present() const { return present_; }  // A block's last warp may be short.
  Mask alive() const { return alive_; }
  std::uint32_t pc(const Op& op) const { return std::uint32_t(&op - code_); }
  std::uint32_t register_base() const { return path_.frame.registers; }
  const Lanes& read(Reg reg) const { return banks_[reg >> 31][reg & ~constant_bit]; }
  const Lanes& in(const Op& op, unsigned i) const { return read(op.in[i]); }
  const Lanes& thread_index(unsigned axis) const { return thread_index_[axis]; }
  const Region& stack() const { return stack_; }
  std::vector<const Op*> callers() const;  // The calls that the running lanes are inside.
  Whereabouts whereabouts(unsigned lane) const;
  std::uint32_t frame_pointer() const { return path_.frame.stack; }
  void trace() const { traced_ = true; }
  void pause() const { wants_pause_ = true; }  // From on_step: the op waits for a resume().
  Mask running() const { return path_.lanes; }
  const std::vector<Lanes>& registers() const { return registers_; }  // Of every frame.
  std::uint64_t fingerprint() const;  // Of where its lanes are, between two turns.
  const Op* barrier_waited_at() const;
  Mask ready_lanes() const;  // Then, those that wait for nothing.
  const Stall& stall() const { return stall_; }
  Cycles& cycles() const { return cycles_; }  // The card's model adds the waits to it.
  ShadowState shadow;
  WarpAsync async;

  // What instructions do.
  Block& block() { return *block_; }
  Machine& machine() { return *machine_; }
  Region& stack() { return stack_; }
  Lanes& out(const Op& op, unsigned i) { return registers_[path_.frame.registers + op.out[i]]; }
  std::uint64_t read_clock();
  void branch(const Op& op, Mask lanes, std::uint32_t target);
  void call(const Op& op, Mask lanes, std::uint32_t routine);
  void leave();
  void exit();
  void meet(const Op& op);
  void wait_at_barrier(unsigned id);
  // Notices a loop that waits for memory to change, and lets other threads run.
  void polled(const Op& op, std::uint64_t fingerprint, bool global);

  void yield();  // Lets other blocks run.
  // Lets the cluster's other threads run. With `repeats`, the op then runs again.
  void stall(const Stall& stall, bool repeats);
  bool has_timed_out();  // It has stalled many times, and nothing has happened meanwhile.

  // What its block does.
  enum Status : std::uint8_t { blocked, interrupted, polling, stalled, paused };
  void start();
  Status run();
  Mask pass_barrier(unsigned id, unsigned arrived, unsigned votes);  // Returns who waited there.
  void report_deadlock(bool collectives_only);  // Ends the launch if it has such lanes.
  const Op& last_loop() const { return *last_loop_; }

 private:
  // Lanes that are at one place.
  struct Path {
    enum State : std::uint8_t { ready, at_barrier, at_collective };
    Mask lanes = 0;
    std::uint32_t pc = 0;
    Frame frame;
    std::uint32_t join = nowhere;
    State state = ready;
    unsigned barrier = 0;
  };

  // Where parted lanes, or those of a call, go on together.
  struct Join {
    Mask expected = 0;  // None if the entry is free.
    Mask arrived = 0;
    std::uint32_t pc = 0;
    Frame frame;
    std::uint32_t parent = nowhere;
    bool ends_call = false;
  };

  struct Poll {
    std::uint64_t fingerprint = 0;
    unsigned repeats = 0;
  };

  const Op& waiting_op(const Path& path) const { return code_[path.pc - 1]; }
  void enter(const Path& path);
  void suspend();
  void run_path();
  bool pauses_before(const Op& op);
  bool resume_any();
  void open_join(Mask lanes, std::uint32_t pc, bool ends_call);
  void arrive();
  void release(Join& join);
  bool barrier_follows(const Join& join) const;
  bool release_any();
  void merge_paths();
  Mask awaited(const Path& path) const;
  bool complete_collectives();
  void complete_collective(Mask lanes);
  void synchronize(const Collective& collective);
  void deliver(const Op& op, Mask lanes, const Collective& collective);

  Block* block_;
  Machine* machine_;
  Launch* launch_;
  const Op* code_;
  unsigned index_;
  Mask present_;
  std::array<Lanes, 3> thread_index_{};
  std::vector<Lanes> registers_;
  Pages stack_pages_;
  Region stack_;

  Mask alive_ = 0;
  Path path_;  // The running one; it has no lanes if none runs.
  std::uint32_t rejoin_ = nowhere;
  std::array<const Lanes*, 2> banks_{};
  std::vector<Path> paths_;
  std::vector<Join> joins_;
  Status status_ = blocked;
  std::uint32_t slice_ = 0;
  std::array<Poll, 4> polls_{};
  bool polled_global_ = false;
  bool starving_ = false;  // It has polled for so long that its own waiting lanes must go on.
  Stall stall_;
  unsigned stalls_ = 0;
  std::uint64_t stalled_since_ = 0;  // The cluster's progress then.
  const Op* last_loop_ = nullptr;
  std::uint64_t steps_ = 0;
  std::uint64_t clock_reads_ = 0;
  std::uint64_t clock_skipped_ = 0;
  mutable Cycles cycles_;
  mutable bool traced_ = false;
  mutable bool wants_pause_ = false;
};

}  // namespace lab::sim
