#include "analyses/named_barriers.hpp"

#include <algorithm>

#include "analyses/describe.hpp"
#include "analyses/races/roles.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

// Time is the number of barriers that have opened in the block.
struct Openings {
  struct Barrier {
    std::uint64_t opened = 0;
    unsigned last_to_come = 0;
    unsigned filled_by = 0;
  };

  std::uint64_t now = 0;
  std::array<Barrier, sim::Block::barrier_count> barriers{};
  std::array<std::uint64_t, protocol::card::threads_per_block / sim::warp_size> warp_waited{};
};

}  // namespace

bool has_count(const Op& op, const sim::Program& program) {
  return op.kind == Op::barrier && (!sim::is_constant(op.in[1]) || program.constant(op.in[1]) != 0);
}

void NamedBarriers::on_launch(const sim::Launch& launch) {
  const sim::Program& program = *launch.program;
  has_counts_ =
      std::ranges::any_of(program.ops, [&](const Op& op) { return has_count(op, program); });
  has_flags_ = has_counts_ && std::ranges::any_of(Roles::of(program).by_op, &Role::observes);
}

void NamedBarriers::on_block_start(const sim::Block& block) {
  if (has_counts_) block.shadow.get<Openings>() = {};
}

void NamedBarriers::check_arrival(const sim::Synchronization& event) {
  const sim::Warp& warp = event.only_warp();
  const unsigned lane = sim::first_lane(event.participants[0]);
  const auto count = std::uint32_t(warp.in(event.op, 1)[lane]);
  auto& openings = event.block.shadow.get<Openings>();
  Openings::Barrier& barrier = openings.barriers[event.number];
  barrier.last_to_come = warp.thread(lane);
  const bool whole_warps = count % sim::warp_size == 0;
  if (whole_warps && (has_flags_ || openings.warp_waited[warp.index()] >= barrier.opened)) return;
  if (!diagnostics_.first(&event.op, this)) return;
  diagnostics_.add({.id = whole_warps ? Id::barrier_oversubscribed : Id::barrier_count_not_in_warps,
                    .arguments = {{"who", subject(warp, lane)},
                                  {"rival", thread_name(warp.launch(), barrier.filled_by)},
                                  {"number", std::to_string(event.number)},
                                  {"count", std::to_string(count)}},
                    .sites = {site_of(warp, event.op)}});
}

void NamedBarriers::on_synchronization(const sim::Synchronization& event) {
  if (!has_counts_) return;
  if (event.is_arrival() && !event.whole_block) return check_arrival(event);
  if (!event.is_opening()) return;
  auto& openings = event.block.shadow.get<Openings>();
  Openings::Barrier& barrier = openings.barriers[event.number];
  barrier.opened = ++openings.now;
  barrier.filled_by = barrier.last_to_come;
  for (std::size_t i = 0; i < event.participants.size(); ++i)
    if (event.participants[i] != 0) openings.warp_waited[i] = openings.now;
}

}  // namespace lab::analyses
