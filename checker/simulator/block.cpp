#include "simulator/block.hpp"

#include <algorithm>
#include <utility>

#include "simulator/observer.hpp"

namespace lab::sim {

Block::Block(Machine& machine, Launch& launch)
    : machine_(machine),
      launch_(launch),
      shared_bytes_(launch.program->shared_bytes + launch.dynamic_shared) {
  for (const SharedArray& array : launch.program->shared) {
    Region& region = shared_.emplace_back();
    region.kind = Region::shared;
    region.name = array.name;
    region.base = array.base;
    region.size = array.size != 0 ? array.size : launch.dynamic_shared;
    region.data =
        shared_bytes_.data() + (array.size != 0 ? array.offset : launch.program->shared_bytes);
  }
  const unsigned warps = (launch.threads() + warp_size - 1) / warp_size;
  warps_.reserve(warps);
  for (unsigned i = 0; i < warps; ++i) warps_.emplace_back(*this, i);
}

Region* Block::shared_near(Address address) {
  const Address slot = (address >> shared_slot_bits) - 1;
  return slot < shared_.size() ? &shared_[slot] : nullptr;
}

void Block::start(std::uint64_t index) {
  index_ = index;
  coordinates_ = launch_.grid.coordinates(index);
  living_ = launch_.threads();
  busiest_ = 0;
  barriers_ = {};
  for (Warp& warp : warps_) warp.start();
  machine_.notify(&Observer::on_block_start, *this);
}

void Block::arrive(unsigned id, const Arrival& arrival) {
  Barrier& barrier = barriers_[id];
  barrier.arrived += arrival.threads;
  barrier.places += arrival.places;
  barrier.waiting += arrival.waits ? arrival.threads : 0;
  barrier.expected = arrival.expected;
  barrier.votes += arrival.votes;
  barrier.op = arrival.op;
  // A barrier for some of the warps must open before any further warp can count towards it.
  if (arrival.expected != 0) release_barriers();
}

bool Block::release_barriers() {
  bool released = false;
  for (unsigned id = 0; id < barrier_count; ++id) {
    Barrier& barrier = barriers_[id];
    const bool is_full = barrier.expected != 0 && barrier.places >= barrier.expected;
    if (!is_full && (barrier.waiting == 0 || barrier.waiting < living_)) continue;
    std::array<Mask, card::threads_per_block / warp_size> waiting;
    for (Warp& warp : warps_)
      waiting[warp.index()] = warp.pass_barrier(id, barrier.arrived, barrier.votes);
    machine_.notify(&Observer::on_synchronization,
                    Synchronization{.object = Synchronization::barrier,
                                    .order = Order::acquire,
                                    .block = *this,
                                    .op = *barrier.op,
                                    .participants = {waiting.data(), warps_.size()},
                                    .number = id,
                                    .whole_block = barrier.expected == 0});
    barrier = {};
    released = true;
  }
  return released;
}

Block::Status Block::run_round() {
  Round round = std::exchange(paused_round_, {}).value_or(Round{.steps_before = launch_.steps});
  for (; round.warp < warps_.size(); ++round.warp) {
    Warp& warp = warps_[round.warp];
    if (warp.alive() == 0) continue;
    const Warp::Status status = warp.run();
    if (status == Warp::paused) {
      paused_round_ = round;
      return paused;
    }
    round.polling |= status == Warp::polling;
    if (status != Warp::blocked) busiest_ = warp.index();
  }
  if (living_ == 0) return finished;
  if (!release_barriers() && launch_.steps == round.steps_before) {
    // Lanes stuck at a collective are the cause; those at a barrier only wait for them.
    for (const bool collectives_only : {true, false})
      for (Warp& warp : warps_) warp.report_deadlock(collectives_only);
  }
  return round.polling ? waiting : running;
}

void Block::abort(Hazard::Kind why, Outcome outcome) {
  const auto living = std::ranges::find_if(warps_, &Warp::alive);
  const Warp& warp =
      warps_[busiest_].alive() || living == warps_.end() ? warps_[busiest_] : *living;
  machine_.notify(&Observer::on_hazard,
                  Hazard{why, warp, warp.last_loop(), std::max<Mask>(warp.alive(), 1)});
  throw Abort{outcome};
}

}  // namespace lab::sim
