#include "runtime/residency.hpp"

#include "analyses/describe.hpp"
#include "runtime/stream_races.hpp"

namespace lab::runtime {

using protocol::Advice;
using protocol::Id;

void Residency::check_exists(const sim::Region& region, sim::Op::Kind kind,
                             const sim::Access* access) {
  const std::optional<GraphMemory>& memory = placement_of(region).graph;
  if (!memory || memory->exists || !diagnostics_.first(work_->place(), &region)) return;
  const Ticket& last = allocation_of(region);
  const bool is_early =
      memory->freed_at.empty() || (work_->graph && (!last || last->graph != work_->graph) &&
                                   work_->graph->allocates.contains(&region));
  protocol::Diagnostic diagnostic{
      .id = is_early ? Id::graph_memory_too_early : Id::graph_memory_too_late,
      .arguments = {{"work", analyses::capitalised(work_->name())}, {"verb", analyses::verb(kind)}},
      .sites = {{analyses::verb(kind), {}, work_->queued_from}},
      .element = protocol::Element{.array = region.name, .argument = region.argument}};
  if (access)
    diagnostic.sites.push_back(analyses::site_of(access->warp, access->op, "in the kernel"));
  analyses::add_origin(diagnostic, region);
  if (!is_early) diagnostic.sites.push_back({"freed here", {}, memory->freed_at});
  diagnostics_.add(diagnostic);
}

void Residency::check_reach(const sim::Access& access, const Placement& placement) {
  const int device = work_->device;
  const int owner = placement.device;
  Advice advice = Advice::usual;
  if (placement.graph) {
    if (placement.graph->access[device]) return;
    advice = Advice::graph_memory_access;
  } else if (placement.pool) {
    if (placement.pool->access[device]) return;
    advice = Advice::pool_access;
  } else if (work_->peers[owner]) {
    return;
  } else if (access.region.is_static) {
    advice = Advice::variable_access;
  } else if (peers_of_(owner)[device]) {
    advice = Advice::peer_access_one_way;
  }
  const unsigned lane = sim::first_lane(access.lanes);
  protocol::Diagnostic diagnostic{
      .id = Id::no_peer_access,
      .advice = advice,
      .arguments = {{"who", analyses::subject(access.warp, lane)},
                    {"verb", analyses::verb(access.op.kind)},
                    {"device", std::to_string(device)},
                    {"owner", std::to_string(owner)}},
      .sites = {analyses::site_of(access.warp, access.op),
                {"launched here", {}, work_->queued_from}},
      .element = analyses::element_of(access.warp, access.op, access.region,
                                      std::int64_t(access.offsets[lane]))};
  analyses::add_origin(diagnostic, access.region);
  if (diagnostics_.first(work_->place(), this)) diagnostics_.add(diagnostic);
  throw sim::Abort{sim::Outcome::illegal_address};
}

void Residency::check_set(const sim::Access& access, Placement& placement) {
  if (access.op.kind != sim::Op::load) placement.is_set = true;
  if (placement.is_set || *placement.set_on == Placement::anywhere ||
      !diagnostics_.first(placement.set_on, this))
    return;
  diagnostics_.add({.id = Id::variable_set_elsewhere,
                    .arguments = {{"device", std::to_string(placement.device)},
                                  {"owner", std::to_string(*placement.set_on)}},
                    .sites = {analyses::site_of(access.warp, access.op, "reads"),
                              {"launched here", {}, work_->queued_from}},
                    .element = protocol::Element{access.region.name}});
}

void Residency::on_access(const sim::Access& access) {
  const sim::Region& region = access.region;
  if (region.kind > sim::Region::constant || region.host_can_read()) return;
  Placement& placement = placement_of(region);
  if (placement.device == Placement::anywhere) return;
  if (placement.device != work_->device) check_reach(access, placement);
  if (placement.set_on) check_set(access, placement);
  check_exists(region, access.op.kind, &access);
}

// Real cards run side by side, so the kernel may be right.
void Residency::on_hazard(const sim::Hazard& hazard) {
  const auto could_answer = [&](const Ticket& other) {
    return !other->started && other->device != work_->device && !other->follows(*work_);
  };
  if (hazard.kind == sim::Hazard::starved && std::ranges::any_of(queue_.pending(), could_answer))
    throw sim::Unsupported("a kernel that waits while another card works");
}

void Residency::on_transfer(const sim::Transfer& transfer) {
  if (transfer.from) check_exists(*transfer.from, sim::Op::load, nullptr);
  if (!transfer.to) return;
  check_exists(*transfer.to, sim::Op::store, nullptr);
  if (Placement& placement = placement_of(*transfer.to); placement.set_on) {
    placement.is_set = true;
    *placement.set_on = placement.device;
  }
}

}  // namespace lab::runtime
