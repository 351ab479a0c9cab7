#include "timing/clocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "timing/stalls.hpp"

namespace lab::timing {
namespace {

using sim::Cycles;

struct BarrierTimes {
  std::array<Cycles, sim::Block::barrier_count> latest;
};

// Of the last few phases.
struct PhaseTimes {
  struct Phase {
    std::int64_t number = -1;
    Cycles latest;
    bool is_copy = false;
  };
  Phase& operator[](std::int64_t number) {
    Phase& phase = phases[std::size_t(number) % phases.size()];
    if (phase.number != number) phase = {number, {}};
    return phase;
  }
  std::array<Phase, 4> phases;
};

struct Landing {
  Cycles at;
};

// Returns how far it was put forward.
double catch_up(Cycles& own, const Cycles& other) {
  const double behind = other.total() - own.total();
  if (behind > 0) own = other;
  return std::max(behind, 0.0);
}

}  // namespace

void Clocks::start_launch(const sim::Launch& launch, std::size_t multiprocessors,
                          std::size_t resident) {
  taken_ = {};
  places_ = multiprocessors * resident;
  ended_ = 0;
  work_.assign(multiprocessors, 0);
  result_ = {};
  result_.behind_copies.resize(launch.program->ops.size());
}

void Clocks::start_block(const sim::Block& block) { block.shadow.get<BarrierTimes>() = {}; }

void Clocks::end_block(const sim::Block& block) {
  Cycles slowest;
  for (const sim::Warp& warp : block.warps()) catch_up(slowest, warp.cycles());
  result_.critical += slowest;
  result_.longest = std::max(result_.longest, slowest.total());

  Place place{0, ended_};
  if (ended_++ >= places_) {
    place = taken_.top();
    taken_.pop();
  }
  for (const sim::Warp& warp : block.warps())
    work_[place.second % work_.size()] += warp.cycles().busy;
  taken_.emplace(place.first + slowest.total(), place.second);
}

double Clocks::crowding() const {
  const double mean_block = std::accumulate(work_.begin(), work_.end(), 0.0) / double(ended_);
  const double even = mean_block * std::ceil(double(ended_) / double(work_.size()));
  return even > 0 ? std::max(1.0, std::ranges::max(work_) / even) : 1;
}

void Clocks::on_asynchronous_load(const sim::Access& access) {
  Cycles landing = access.warp.cycles();
  landing.waiting += nominal_latency;
  access.async->work->shadow.get<Landing>().at = landing;
}

void Clocks::on_synchronization(const sim::Synchronization& event) {
  if (event.object != sim::Synchronization::barrier) return;
  Cycles& latest = event.block.shadow.get<BarrierTimes>().latest[event.number];
  if (event.is_arrival()) return void(catch_up(latest, event.only_warp().cycles()));
  for (std::size_t i = 0; i < event.participants.size(); ++i)
    if (event.participants[i] != 0)
      catch_up(event.block.warps()[event.first_warp + i].cycles(), latest);
  latest = {};
}

void Clocks::on_signal(const sim::Signal& signal) {
  waiting_op_ = signal.warp.pc(signal.op);
  if (!signal.object || signal.phase < 0) return;
  PhaseTimes::Phase& phase = signal.object->shadow.get<PhaseTimes>()[signal.phase];
  if (signal.kind == sim::Signal::wait) {
    const double behind = catch_up(signal.warp.cycles(), phase.latest);
    if (phase.is_copy) result_.behind_copies[waiting_op_] += behind;
  } else if (signal.kind == sim::Signal::arrival) {
    Cycles at = signal.warp.cycles();
    const bool is_copy = signal.op.opcode == "cp";
    if (is_copy) at.waiting += nominal_latency;
    if (catch_up(phase.latest, at) > 0) phase.is_copy = is_copy;
  }
}

void Clocks::on_completion(const sim::Completion& completion) {
  if (completion.object) return;
  const sim::Warp& warp = *completion.work.warp;
  const double behind = completion.work.shadow.get<Landing>().at.total() - warp.cycles().total();
  warp.cycles().waiting += std::max(behind, 0.0);
  result_.behind_copies[waiting_op_] += std::max(behind, 0.0);
}

}  // namespace lab::timing
