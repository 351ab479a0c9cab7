#include "analyses/barriers.hpp"

#include <optional>

#include "analyses/describe.hpp"
#include "analyses/named_barriers.hpp"

namespace lab::analyses {
namespace {

using sim::Hazard;

struct FirstArrival {
  const sim::Op* op = nullptr;
  unsigned thread = 0;
};

std::optional<Id> id_of(const Hazard& hazard) {
  switch (hazard.kind) {
    case Hazard::barrier_skipped: return Id::barrier_skipped;
    case Hazard::not_in_mask: return Id::not_in_mask;
    case Hazard::deadlock:
      if (hazard.op.is(sim::Op::helper)) return std::nullopt;  // Misuses explains it.
      return hazard.others == 0 ? Id::barrier_deadlock : Id::warp_deadlock;
    case Hazard::endless: return Id::endless_kernel;
    case Hazard::long_loop: return Id::long_loop;
    case Hazard::starved: return Id::endless_wait;
    case Hazard::too_much_work: return Id::too_much_work;
    default: return std::nullopt;
  }
}

}  // namespace

void Barriers::on_block_start(const sim::Block& block) { block.shadow.get<FirstArrival>() = {}; }

void Barriers::on_synchronization(const sim::Synchronization& event) {
  const sim::Op& op = event.op;
  if (event.is_opening()) return on_block_start(event.block);
  if (!op.is(sim::Op::aligned)) return;
  const sim::Warp& warp = event.only_warp();
  const unsigned lane = sim::first_lane(event.participants[0]);
  auto& first = event.block.shadow.get<FirstArrival>();
  if (!first.op) first = {&op, warp.thread(lane)};
  // Compared by source, since the compiler may copy one barrier.
  if (first.op->source == op.source ||
      !diagnostics_.first(std::min(first.op, &op), std::max(first.op, &op)))
    return;
  std::vector sites{site_of(warp, op), site_of(warp, *first.op)};
  // Two calls of one helper differ only in their callers.
  for (protocol::Site& site : sites) site.is_often_wrapped = true;
  diagnostics_.add({.id = Id::different_barriers,
                    .arguments = {{"who", subject(warp, lane)},
                                  {"rival", thread_name(warp.launch(), first.thread)}},
                    .sites = sites});
}

void Barriers::on_hazard(const Hazard& hazard) {
  const std::optional<Id> id = id_of(hazard);
  if (!id || !diagnostics_.first(&hazard.op, this, hazard.kind)) return;
  const sim::Warp& warp = hazard.warp;
  const sim::Launch& launch = warp.launch();
  Diagnostic diagnostic{
      .id = *id,
      .arguments = {{"who", subject(warp, sim::first_lane(hazard.lanes))},
                    {"block", block_name(launch, warp.block().index())},
                    {"these", threads_name(warp, hazard.lanes)},
                    {"others", hazard.others != 0 ? threads_name(warp, hazard.others) : ""},
                    {"millions", std::to_string(hazard.steps / 1'000'000)},
                    {"kernel", warp.program().name},
                    {"blocks", std::to_string(launch.grid.volume())},
                    {"threads", std::to_string(launch.threads())}},
      .sites = {id == Id::too_much_work ? Site{.addresses = launch.launched_at}
                                        : site_of(warp, hazard.op)}};
  if (id == Id::barrier_deadlock && has_count(hazard.op, warp.program()))
    diagnostic.advice = Advice::named_barrier_not_filled;
  // The mistake is as often where the others went as here.
  if (hazard.others_wait_at)
    diagnostic.sites.push_back(site_of(warp, *hazard.others_wait_at, "the others wait here"));
  diagnostics_.add(diagnostic);
}

}  // namespace lab::analyses
