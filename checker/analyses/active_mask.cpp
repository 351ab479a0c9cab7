#include "analyses/active_mask.hpp"

#include <algorithm>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

using sim::Mask;
using sim::Op;

struct Convergence {
  using Groups = std::array<Mask, sim::warp_size>;

  Groups groups;   // For each lane, those that have gone its way since they last met.
  Groups at_mask;  // The same, at its last __activemask().
  const Op* branch;

  void meet(Mask lanes) {
    for (unsigned lane = 0; lane < sim::warp_size; ++lane)
      groups[lane] = sim::has(lanes, lane) ? lanes : groups[lane] & ~lanes;
  }
};

bool is_ballot(const Op& op) { return op.opcode == "vote" && op.type.kind != ptx::Type::predicate; }

// Code that picks a leader or a rank from a mask works with whichever lanes are there.
bool picks_from(const DataFlow& flow, const Op& ballot) {
  return std::ranges::any_of(flow.trace(ballot, &Use::computes), [](const Use& use) {
    const Op& op = *use.op;
    return op.opcode == "bfind" || op.opcode == "clz" || op.opcode == "fns" ||
           (op.opcode == "and" && op.type.size == 4 && !sim::is_constant(op.in[1]));
  });
}

bool adapts(const DataFlow& flow, const std::vector<Use>& uses) {
  return std::ranges::any_of(uses, [&](const Use& use) {
    if (!use.is_member_mask()) return !use.only_moves();
    return use.op->opcode == "match" || (is_ballot(*use.op) && picks_from(flow, *use.op));
  });
}

// A __syncwarp() with nothing to read after it orders nothing that matters.
bool may_pass_data(const sim::Program& program, const Op& sync) {
  return sync.routine != 0 || std::ranges::any_of(program.ops, [&](const Op& op) {
           return op.is_visible_access() &&
                  (op.space != ptx::Space::global || (op.kind != Op::store && &op > &sync));
         });
}

}  // namespace

void ActiveMask::on_launch(const sim::Launch& launch) {
  const sim::Program& program = *launch.program;
  trusting_.clear();
  for (const Op& op : program.ops) {
    if (op.opcode != "activemask" || program.sources[op.source].in_toolkit) continue;
    const DataFlow& flow = DataFlow::of(program);
    const std::vector<Use> uses = flow.trace(op, &Use::only_moves);
    if (adapts(flow, uses)) continue;
    // Asking whether any of those present wants something is sound, whoever is present.
    for (const Use& use : uses)
      if (use.is_member_mask() && (use.op->opcode != "vote" || is_ballot(*use.op)) &&
          (use.op->kind != Op::warp_sync || may_pass_data(program, *use.op)))
        trusting_[use.op] = &op;
  }
}

void ActiveMask::on_block_start(const sim::Block& block) {
  if (trusting_.empty()) return;
  for (const sim::Warp& warp : block.warps()) {
    auto& lanes = warp.shadow.get<Convergence>();
    lanes.meet(sim::all_lanes);
    lanes.at_mask = lanes.groups;
    warp.trace();
  }
}

void ActiveMask::on_divergence(const sim::Warp& warp, const Op& op, Mask taken) {
  if (trusting_.empty()) return;
  auto& lanes = warp.shadow.get<Convergence>();
  const Convergence::Groups before = lanes.groups;
  for (unsigned lane = 0; lane < sim::warp_size; ++lane)
    lanes.groups[lane] &= sim::has(taken, lane) ? taken : ~taken;
  if (lanes.groups != before) lanes.branch = &op;
}

void ActiveMask::on_step(const sim::Warp& warp, const Op& op, Mask active) {
  if (trusting_.empty()) return mute();
  if (op.opcode != "activemask") return;
  auto& lanes = warp.shadow.get<Convergence>();
  for (const unsigned lane : sim::each(active)) lanes.at_mask[lane] = lanes.groups[lane];
}

void ActiveMask::check(const sim::Warp& warp, const Op& op, unsigned lane, Mask counted_on) {
  const auto& lanes = warp.shadow.get<Convergence>();
  const Op& mask = *trusting_.at(&op);
  const Mask parted = counted_on & ~lanes.at_mask[lane];
  const Mask others = counted_on & ~sim::bit(lane);
  const Mask together = lanes.at_mask[lane] & warp.present();
  const bool in_branch = op.opcode == "shfl" && others != 0 && together != warp.present() &&
                         together == Mask(warp.in(op, op.in.size() - 1)[lane]);
  if ((parted == 0 && !in_branch) || !diagnostics_.first(&mask, this, parted == 0)) return;
  const unsigned rival = warp.thread(sim::first_lane(parted != 0 ? parted : others));
  diagnostics_.add(
      {.id = parted != 0 ? Id::active_mask_trusted : Id::active_mask_in_branch,
       .arguments = {{"who", subject(warp, lane)}, {"rival", thread_name(warp.launch(), rival)}},
       .sites = {site_of(warp, op), site_of(warp, mask, "the mask"),
                 site_of(warp, *lanes.branch, "lanes part here")}});
}

void ActiveMask::on_exchange(const sim::Exchange& exchange) {
  if (trusting_.empty()) return;
  const sim::Collective& collective = exchange.collective;
  for (const unsigned lane : sim::each(exchange.lanes)) {
    const Mask group = collective.group(lane);
    if (trusting_.contains(&exchange.op))
      check(exchange.warp, exchange.op, lane,
            collective.shuffled ? group & sim::bit(collective.source[lane]) : group);
    else
      exchange.warp.shadow.get<Convergence>().meet(group);
  }
}

void ActiveMask::on_synchronization(const sim::Synchronization& event) {
  if (trusting_.empty() || event.object == sim::Synchronization::fence || event.is_arrival())
    return;
  for (std::size_t i = 0; i < event.participants.size(); ++i) {
    const sim::Warp& warp = event.block.warps()[event.first_warp + i];
    const Mask lanes = event.participants[i];
    if (trusting_.contains(&event.op))
      check(warp, event.op, sim::first_lane(lanes) % sim::warp_size, lanes);
    else
      warp.shadow.get<Convergence>().meet(lanes);
  }
}

}  // namespace lab::analyses
