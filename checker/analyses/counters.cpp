#include "analyses/counters.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analyses/bitmap.hpp"
#include "simulator/banks.hpp"

namespace lab::analyses {
namespace {

using protocol::card::line_bytes;
using protocol::card::sector_bytes;
using sim::Access;
using sim::Mask;
using sim::Op;
using sim::warp_size;

struct TouchedSectors {
  std::uint64_t launch = 0;
  Bitmap sectors;
};

struct BarriersSinceLoad {
  std::vector<std::uintptr_t> places;  // A barrier, and the calls that led to it.
};

// The last phase of each mbarrier that a warp has seen complete.
struct PhasesSeen {
  std::map<const sim::Mbarrier*, std::int64_t> by_barrier;
};

// A copy that only another warp has waited for counts, so that the warps' order does not matter.
bool has_copy_under_way(const sim::Warp& warp) {
  const auto is_copying = [](const sim::Warp& other) {
    return std::ranges::any_of(other.async.copies[sim::AsyncWork::copy].unfinished(),
                               [](const sim::SharedWork& work) { return work->unfinished != 0; });
  };
  const auto is_ahead = [](const auto& seen) {
    return seen.first->brought_by && seen.second + 1 < seen.first->phase;
  };
  return std::ranges::any_of(warp.block().mbarriers(),
                             [](const sim::Mbarrier& barrier) { return !barrier.due.empty(); }) ||
         std::ranges::any_of(warp.shadow.get<PhasesSeen>().by_barrier, is_ahead) ||
         std::ranges::any_of(warp.block().warps(), is_copying);
}

// A small sorted set. Addresses mostly come in order, so it searches from the back.
class Distinct {
 public:
  bool insert(std::uint64_t value) {
    unsigned at = size_;
    while (at > 0 && values_[at - 1] > value) --at;
    if (at > 0 && values_[at - 1] == value) return false;
    for (unsigned i = size_++; i > at; --i) values_[i] = values_[i - 1];
    values_[at] = value;
    return true;
  }

 private:
  std::array<std::uint64_t, warp_size> values_;
  unsigned size_ = 0;
};

// The lines that an access reaches, with a bit for each of their sectors.
class LineTable {
 public:
  std::uint8_t& operator[](std::uint64_t line) {
    std::size_t slot = line * 0x9E3779B97F4A7C15 >> 56;
    while (sectors_[slot] != 0 && lines_[slot] != line) slot = (slot + 1) % slots;
    lines_[slot] = line;
    return sectors_[slot];
  }

 private:
  static constexpr std::size_t slots = 256;
  std::array<std::uint64_t, slots> lines_;
  std::array<std::uint8_t, slots> sectors_{};
};

// Reads a kernel from top to bottom. The assembler starts loads as early as it can, so they overlap
// up to a barrier, the end of a loop's turn, or a load whose address comes from another.
class LoadsInFlight {
 public:
  double rounds_added(const Op& op, std::size_t pc, bool loads, double executions) {
    const bool needs = std::any_of(op.in.begin(), op.in.end(),
                                   [&](sim::Reg reg) { return awaited_.contains(reg); });
    if ((loads && needs) || op.kind == Op::barrier || (op.kind == Op::branch && op.target <= pc))
      *this = {};
    if (loads || needs) awaited_.insert(op.out.begin(), op.out.end());
    return loads && executions > rounds_ ? executions - std::exchange(rounds_, executions) : 0;
  }

 private:
  std::set<sim::Reg> awaited_;
  double rounds_ = 0;
};

void count_shared(const Access& access, Counts& counts) {
  const Op& op = access.op;
  const auto [passes, conflicts, start] = sim::banks_of(access);
  counts.shared_passes += passes;
  if (op.kind == Op::atomic) {
    counts.shared_atomics += sim::count(access.lanes);
    counts.shared_atomic_conflicts += conflicts;
    return;
  }
  ++(op.kind == Op::load ? counts.shared_loads : counts.shared_stores);
  (op.kind == Op::load ? counts.shared_load_conflicts : counts.shared_store_conflicts) += conflicts;
  if (!op.is(Op::of_tile)) counts.idle_lanes += warp_size - sim::count(access.lanes);
}

void count_constant(const Access& access, Counts& counts) {
  if (&access.region == access.warp.program().parameter_space) return;
  ++counts.constant_loads;
  Distinct addresses;
  for (const unsigned lane : sim::each(access.lanes))
    counts.constant_passes += addresses.insert(access.offsets[lane]);
}

void count_local(const Op& op, Counts& counts) {
  // The simulator passes a function's arguments on the stack, but a card uses registers.
  if (!op.is(Op::parameter)) ++(op.kind == Op::load ? counts.local_loads : counts.local_stores);
}

}  // namespace

unsigned bank_conflicts(const Access& access) { return sim::banks_of(access).conflicts; }

void Counters::on_launch(const sim::Launch& launch) {
  ++launches_;
  sectors_in_reach_ = 0;
  by_source_.assign(launch.program->sources.size(), {});
  loads_global_.assign(launch.program->ops.size(), false);
}

void Counters::on_block_start(const sim::Block& block) {
  for (const sim::Warp& warp : block.warps()) {
    warp.shadow.get<BarriersSinceLoad>().places.clear();
    warp.shadow.get<PhasesSeen>().by_barrier.clear();
  }
}

void Counters::count_global(const Access& access, Counts& counts) {
  auto& touched = access.region.shadow.get<TouchedSectors>();
  if (touched.launch != launches_) {
    touched = {launches_, {}};
    sectors_in_reach_ += std::ceil(double(access.region.size) / sector_bytes);
  }
  std::size_t sectors = 0;
  std::size_t lines = 0;
  std::size_t fresh = 0;
  if (access.contiguous || (access.pattern && access.pattern->run_count != 0)) {
    std::size_t next_sector = 0;
    std::size_t next_line = 0;
    access.each_run([&](std::size_t offset, std::size_t bytes) {
      const std::size_t first = std::max(next_sector, offset / sector_bytes);
      const std::size_t first_line = std::max(next_line, offset / line_bytes);
      next_sector = (offset + bytes - 1) / sector_bytes + 1;
      next_line = (offset + bytes - 1) / line_bytes + 1;
      sectors += next_sector - first;
      lines += next_line - first_line;
      fresh += touched.sectors.insert(first, next_sector);
    });
  } else {
    LineTable table;
    for (const unsigned lane : sim::each(access.lanes)) {
      const std::size_t sector = access.offsets[lane] / sector_bytes;
      const unsigned own = 1U << sector % (line_bytes / sector_bytes);
      std::uint8_t& seen = table[access.offsets[lane] / line_bytes];
      lines += seen == 0;
      sectors += (seen & own) == 0;
      seen |= own;
      fresh += touched.sectors.insert(sector);
    }
  }

  counts.global_lines += double(lines);
  counts.distinct_sectors += double(fresh);
  if (access.op.kind == Op::load) {
    ++counts.global_load_requests;
    counts.global_load_sectors += double(sectors);
    loads_global_[access.warp.pc(access.op)] = true;
    access.warp.shadow.get<BarriersSinceLoad>().places.clear();
  } else if (access.op.kind == Op::store) {
    ++counts.global_store_requests;
    counts.global_store_sectors += double(sectors);
    counts.global_store_lines += double(lines);
  } else {
    ++counts.global_atomic_requests;
    counts.global_atomic_lines += double(lines);
    counts.global_atomics += sim::count(access.lanes);
  }
}

void Counters::on_access(const Access& access) {
  if (access.is_skipped()) return;
  Counts& counts = by_source_[access.op.source];
  if (access.async && access.op.kind != Op::load)
    (access.op.is(Op::async_proxy) ? counts.bulk_copy_bytes : counts.async_copy_bytes) +=
        access.op.bytes() * sim::count(access.lanes);
  if (access.op.is(Op::async_proxy) && !access.region.is_global()) return;
  if (access.region.is_global())
    count_global(access, counts);
  else if (access.region.kind == sim::Region::shared)
    count_shared(access, counts);
  else if (access.region.kind == sim::Region::constant)
    return count_constant(access, counts);
  else
    return count_local(access.op, counts);
  if (access.op.kind == Op::load && !access.async && sim::count(access.lanes) == 1)
    counts.lone_words += access.op.elements;
}

void Counters::on_signal(const sim::Signal& signal) {
  if (!signal.barrier || signal.kind != sim::Signal::wait) return;
  ++by_source_[signal.op.source].mbarrier_waits;
  signal.warp.shadow.get<PhasesSeen>().by_barrier[signal.barrier] = signal.phase;
}

void Counters::on_product(const sim::Warp& warp, const Op& op) {
  if (has_copy_under_way(warp))
    by_source_[op.source].overlapped_multiply_adds +=
        op.matrix->rows * op.matrix->columns * op.matrix->depth;
}

void Counters::on_divergence(const sim::Warp& /*warp*/, const Op& op, Mask /*taken*/) {
  if (!op.is(Op::helper)) ++by_source_[op.source].divergent_branches;
}

void Counters::on_synchronization(const sim::Synchronization& event) {
  if (!event.is_arrival()) return;
  const sim::Warp& warp = event.only_warp();
  const Op& op = event.op;
  if (!sim::has(event.participants[0], sim::first_lane(warp.alive())))
    return;  // Once a warp, however it arrives.
  Counts& counts = by_source_[op.source];
  ++counts.barriers;
  auto place = reinterpret_cast<std::uintptr_t>(&op);
  if (op.routine != 0)
    for (const Op* call : warp.callers())
      place = place * 31 + reinterpret_cast<std::uintptr_t>(call);
  std::vector<std::uintptr_t>& seen = warp.shadow.get<BarriersSinceLoad>().places;
  if (std::ranges::find(seen, place) != seen.end())
    ++counts.repeated_barriers;
  else
    seen.push_back(place);
}

void Counters::on_launch_end(const sim::Launch& launch) {
  LoadsInFlight in_flight;
  for (std::size_t pc = 0; pc < launch.executions.size(); ++pc) {
    const Op& op = launch.program->ops[pc];
    const auto executions = double(launch.executions[pc]);
    Counts& counts = by_source_[op.source];
    counts.warp_instructions += op.is(Op::helper) ? 0 : executions;
    counts.machine_instructions += executions * op.weight;
    if (op.kind == Op::collective && !op.is(Op::helper)) counts.shuffles += executions;
    if (const sim::MatrixOp* matrix = op.matrix; matrix && matrix->depth != 0) {
      counts.matrix_instructions += executions;
      counts.matrix_multiply_adds += executions * matrix->rows * matrix->columns * matrix->depth;
    }
    counts.load_rounds += in_flight.rounds_added(op, pc, loads_global_[pc], executions);
  }
  const double scale = launch.sample_scale();
  total_ = {};
  for (Counts& counts : by_source_)
    for (const Counts::Field& field : Counts::fields())
      total_.*field.value += counts.*field.value *= scale;
  // The blocks that a sample leaves out may share their sectors, as those of a matrix product do.
  total_.distinct_sectors = std::min(total_.distinct_sectors, sectors_in_reach_);
  total_.shared_bytes =
      double(launch.program->shared_bytes + launch.dynamic_shared) * double(launch.grid.volume());
}

}  // namespace lab::analyses
