#include "simulator/block.hpp"

#include <algorithm>
#include <utility>

#include <cstring>

#include "simulator/observer.hpp"

namespace lab::sim {

namespace {

// An mbarrier's own bytes hold this, and which one it is. Whatever overwrites them destroys it.
constexpr std::uint64_t mbarrier_mark = std::uint64_t{0x7ff6ba44} << 32;

std::size_t shared_extent(const Launch& launch) {
  std::size_t extent = 0;
  for (const SharedArray& array : launch.program->shared)
    extent =
        std::max(extent, array.offset + (array.size != 0 ? array.size : launch.dynamic_shared));
  return extent;
}

}  // namespace

Block::Block(Machine& machine, Launch& launch, Cluster& cluster, unsigned rank)
    : machine_(machine),
      launch_(launch),
      cluster_(cluster),
      rank_(rank),
      shared_bytes_(shared_extent(launch)) {
  for (const SharedArray& array : launch.program->shared) {
    Region& region = shared_.emplace_back();
    region.kind = Region::shared;
    region.name = array.name;
    region.base = array.base;
    region.size = array.size != 0 ? array.size : launch.dynamic_shared;
    region.data = shared_bytes_.data() + array.offset;
    region.is_static = array.offset < card::shared_reserved_per_block;
    region.owner = this;
  }
  const unsigned warps = (launch.threads() + warp_size - 1) / warp_size;
  warps_.reserve(warps);
  for (unsigned i = 0; i < warps; ++i) warps_.emplace_back(*this, i);
  warpgroups_.resize((warps + Warpgroup::warps - 1) / Warpgroup::warps);
}

Region* Block::shared_near(Address address) {
  if (launch_.program->has_descriptors) {
    const auto distance = [&](const Region& region) {
      if (address < region.base) return region.base - address;
      return address - std::min(address, region.base + region.size - 1);
    };
    const auto nearest = std::ranges::min_element(shared_, {}, distance);
    return nearest == shared_.end() || address >> shared_slot_bits != 0 ? nullptr : &*nearest;
  }
  const Address slot = (address >> shared_slot_bits) - 1;
  return slot < shared_.size() ? &shared_[slot] : nullptr;
}

Mbarrier& Block::add_mbarrier(const Region& region, std::size_t offset) {
  const std::uint64_t mark = mbarrier_mark | mbarriers_.size();
  std::memcpy(region.data + offset, &mark, sizeof mark);
  Mbarrier& barrier = mbarriers_.emplace_back();
  barrier.region = &region;
  barrier.offset = offset;
  return barrier;
}

Mbarrier* Block::mbarrier(const Region& region, std::size_t offset) {
  std::uint64_t mark = 0;
  std::memcpy(&mark, region.data + offset, sizeof mark);
  if (mark - mbarrier_mark >= mbarriers_.size()) return nullptr;
  Mbarrier& barrier = mbarriers_[mark - mbarrier_mark];
  return barrier.region == &region && barrier.offset == offset ? &barrier : nullptr;
}

void Block::start(const Dim3& coordinates) {
  const Dim3& grid = launch_.grid;
  index_ = (std::uint64_t{coordinates.z} * grid.y + coordinates.y) * grid.x + coordinates.x;
  coordinates_ = coordinates;
  living_ = launch_.threads();
  busiest_ = 0;
  descends_ = launch_.schedule.warps_descend;
  barriers_ = {};
  mbarriers_.clear();
  std::ranges::fill(warpgroups_, Warpgroup{});
  spare_registers = 0;
  for (Warp& warp : warps_) warp.start();
  machine_.notify(&Observer::on_block_start, *this);
}

void Block::finish() {
  machine_.notify(&Observer::on_block_end, *this);
  for (Warp& warp : warps_)
    for (const AsyncGroups& groups : warp.async.copies)
      for (const SharedWork& work : groups.unfinished()) work->write(all_lanes);
  for (const Mbarrier& barrier : mbarriers_)
    for (const Mbarrier::Due& due : barrier.due)
      for (const SharedWork& work : due.work) work->write(all_lanes);
  cluster_.note_progress();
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
    Warp& warp = warps_[descends_ ? warps_.size() - 1 - round.warp : round.warp];
    if (warp.alive() == 0) continue;
    const Warp::Status status = warp.run();
    if (status == Warp::paused) {
      paused_round_ = round;
      return paused;
    }
    round.polling |= status == Warp::polling;
    round.busy |= status == Warp::interrupted;
    round.stalled |= status == Warp::stalled;
    if (status == Warp::polling || status == Warp::interrupted) busiest_ = warp.index();
  }
  if (living_ == 0) {
    finish();
    return finished;
  }
  descends_ ^= launch_.schedule.warps_cross;
  round.busy |= release_barriers();
  if (round.stalled && !round.busy && !round.polling) return stalled;
  if (!round.busy && launch_.steps == round.steps_before) {
    // Lanes stuck at a collective are the cause; those at a barrier only wait for them.
    for (const bool collectives_only : {true, false})
      for (Warp& warp : warps_) warp.report_deadlock(collectives_only);
  }
  return round.polling ? waiting : running;
}

const Warp& Block::busiest_warp() const {
  const auto living = std::ranges::find_if(warps_, &Warp::alive);
  return warps_[busiest_].alive() || living == warps_.end() ? warps_[busiest_] : *living;
}

}  // namespace lab::sim
