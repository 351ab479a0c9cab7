#include "simulator/cluster.hpp"

#include <algorithm>
#include <utility>

#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

// A wait may give up and go on, so it is a deadlock only after many rounds. Those of libcu++ may
// be for a given time.
constexpr unsigned rounds_before_wrong_bytes = 2 * Warp::stalls_before_timeout;
constexpr unsigned rounds_before_deadlock = 1000;
constexpr unsigned rounds_before_timed_deadlock = 20'000;

constexpr std::uint64_t steps_before_verdict = 30'000'000;

bool lacks_only_bytes(const Warp::Stall& stall) {
  return stall.barrier && stall.barrier->pending == 0;
}

}  // namespace

Cluster::Cluster(Machine& machine, Launch& launch)
    : launch_(launch), patterns_(launch.program->ops.size()) {
  for (unsigned rank = 0; rank < launch.cluster.volume(); ++rank)
    blocks_.push_back(std::make_unique<Block>(machine, launch, *this, rank));
}

void Cluster::start(std::uint64_t index) {
  const Dim3& size = launch_.cluster;
  coordinates_ = launch_.clusters().coordinates(index);
  barrier_ = {};
  watchdog_ = {};
  idle_rounds_ = 0;
  for (const auto& block : blocks_) {
    const Dim3 within = size.coordinates(block->rank());
    block->start({coordinates_.x * size.x + within.x, coordinates_.y * size.y + within.y,
                  coordinates_.z * size.z + within.z});
  }
}

void Cluster::open_barrier() {
  Mask any = 0;
  for (const auto& block : blocks_) {
    for (const Warp& warp : block->warps()) {
      if (warp.alive() & ~warp.async.at_cluster_barrier) return;
      any |= warp.async.at_cluster_barrier;
    }
  }
  if (any == 0) return;
  for (const auto& block : blocks_)
    for (Warp& warp : block->warps()) warp.async.at_cluster_barrier = 0;
  ++barrier_.phase;
  note_progress();
}

Block::Status Cluster::run_round() {
  for (; turn_ < blocks_.size(); ++turn_) {
    Block& block = *blocks_[turn_];
    if (block.has_exited()) continue;
    const Block::Status status = block.run_round();
    if (status == Block::paused) return status;
    if (status == Block::running || status == Block::waiting) busiest_ = turn_;
    statuses_ |= 1U << status;
  }
  turn_ = 0;
  const unsigned seen = std::exchange(statuses_, 0);
  if (seen == 1U << Block::finished) return Block::finished;
  if (seen == 1U << Block::stalled && std::exchange(idle_since_, progress_) == progress_)
    check_stalls();
  else
    idle_rounds_ = 0;
  return seen & 1U << Block::waiting ? Block::waiting : Block::running;
}

void Cluster::check_stalls() {
  ++idle_rounds_;
  if (idle_rounds_ != rounds_before_wrong_bytes && idle_rounds_ % rounds_before_deadlock != 0)
    return;
  // The others mostly wait for the one that is nearest to its end.
  const auto blame = [](const Warp* warp) {
    const Warp::Stall& stall = warp->stall();
    if (lacks_only_bytes(stall)) return 0;
    if (!stall.barrier) return stall.op->opcode == "barrier" ? 4 : 1;
    return stall.barrier->pending != stall.barrier->count ? 2 : 3;
  };
  std::vector<Warp*> stalled;
  for (const auto& block : blocks_)
    for (Warp& warp : block->warps())
      if (warp.stall().lanes & warp.alive()) stalled.push_back(&warp);
  if (stalled.empty()) return;
  Warp& warp = **std::ranges::min_element(stalled, {}, blame);
  const Warp::Stall& stall = warp.stall();
  if (!lacks_only_bytes(stall)) {
    const bool may_be_timed = warp.program().sources[stall.op->source].in_toolkit && stall.barrier;
    if (idle_rounds_ < (may_be_timed ? rounds_before_timed_deadlock : rounds_before_deadlock))
      return;
    for (const auto& block : blocks_)
      for (Warp& other : block->warps())
        if (!(other.stall().lanes & other.alive())) other.report_deadlock(true);
  }
  warp.machine().notify(&Observer::on_hazard,
                        Hazard{Hazard::stalled, warp, *stall.op, stall.lanes});
  throw Abort{Outcome::stuck};
}

// A lesson allows only so many steps. A whole program may take as many as it needs.
void Cluster::check_progress(std::uint64_t steps, bool waits) {
  const protocol::StepLimits& budget = launch_.budget;
  const bool is_patient = budget.foreseen != UINT64_MAX;
  const std::uint64_t enough = is_patient ? std::min(budget.without_progress, steps_before_verdict)
                                          : budget.without_progress;
  if (steps < enough / 8) return;
  Block& block = *blocks_[busiest_];
  watchdog_.watch(*this, block.machine().memory, steps);
  if (steps < enough) return;
  if (is_endless() && !waits) abort(Hazard::endless, steps);
  if (!is_patient) abort(waits ? Hazard::starved : Hazard::long_loop, steps);
  if (steps > budget.foreseen)
    throw TooLarge{double(steps),
                   launch_.program->sources[block.busiest_warp().last_loop().source].lines};
}

void Cluster::abort(Hazard::Kind why, std::uint64_t steps) {
  const Warp& warp = blocks_[busiest_]->busiest_warp();
  const Op& loop = is_endless() ? watchdog_.endless_loop(warp) : warp.last_loop();
  blocks_[busiest_]->machine().notify(&Observer::on_hazard,
                                      Hazard{.kind = why,
                                             .warp = warp,
                                             .op = loop,
                                             .lanes = std::max<Mask>(warp.alive(), 1),
                                             .steps = steps});
  throw Abort{Outcome::stuck};
}

}  // namespace lab::sim
