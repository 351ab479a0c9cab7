#pragma once

#include "analyses/diagnostics.hpp"
#include "analyses/races/happens_before.hpp"

namespace lab::analyses {

// What is known of some asynchronous work. It is kept in the work's own shadow.
struct Flight {
  struct Ending {
    sim::Mask lanes;
    bool only_reads;
    const sim::Phased* object;  // Null if the lanes themselves waited,
    Time time;                  // at this time.
    std::int64_t phase;
  };

  Record start{};
  std::vector<Ending> endings;
  bool reported = false;
  // The last thread that was found to know of its end. A product asks for each piece that it reads.
  mutable std::tuple<const sim::Warp*, unsigned, bool> known_to = {};
};

// Those who have seen the phases of an mbarrier or a warpgroup complete.
struct Witnesses {
  struct Latest {
    const sim::Op* op = nullptr;
    Record record{};
    std::int64_t phase = -1;
    std::int64_t arrived_in = -1;
    bool is_stale = false;  // It told its lanes nothing new.
  };

  std::map<std::int64_t, std::vector<Record>> by_phase;  // The latest few.
  std::int64_t forgotten = -1;
  std::array<Latest, protocol::card::threads_per_block / sim::warp_size> by_warp{};
};

bool knows_phase_ended(const sim::Phased& object, std::int64_t phase, const Thread& thread);

// A warp's latest wait for each kind of copy.
struct GroupWaits {
  struct Latest {
    const sim::Op* op = nullptr;
    Time time = 0;
    std::array<std::uint32_t, sim::warp_size> committed{};
  };
  std::array<Latest, 2> by_kind{};
};

// An access that does not come after the end of some asynchronous work on the same bytes.
struct EarlyAccess {
  const sim::Access& access;
  unsigned lane;
  const sim::AsyncWork& work;
  unsigned work_lane;
  bool work_writes;
};
Diagnostic explain(const EarlyAccess& early);

// For a copy that is not ordered after this warp's read of what it overwrites.
Advice refill_advice(const sim::AsyncWork& work, const Record& read, const sim::Op*& stale_wait);

// The race detector orders asynchronous work after what came before it. This orders what comes
// after: it must follow a wait that has seen the work end.
class Flights : public sim::Observer {
 public:
  Flights(Diagnostics& diagnostics, const HappensBefore& order)
      : diagnostics_(diagnostics), order_(order) {}

  void on_launch(const sim::Launch& launch) override;
  void on_block_start(const sim::Block& block) override;
  void on_block_end(const sim::Block& block) override;
  void on_access(const sim::Access& access) override;
  void on_signal(const sim::Signal& signal) override;
  void on_completion(const sim::Completion& completion) override;

 private:
  void check_shared(const sim::Access& access);
  void check_global(const sim::Access& access);
  void report(const EarlyAccess& early);

  Diagnostics& diagnostics_;
  const HappensBefore& order_;
  bool has_work_ = false;
  std::uint64_t launch_ = 0;
};

}  // namespace lab::analyses
