// Where the lab departs from the model, in either direction.
#include <algorithm>

#include "analyses/races/conflict.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

bool is_volatile_store(const Op& op) {
  return op.kind == Op::store && op.order == sim::Order::volatile_;
}

bool is_awaited(const Conflict& c) {
  const std::vector<Role>& roles = Roles::of(c.access.warp.program()).by_op;
  return std::ranges::any_of(c.history,
                             [&](const Record& record) { return roles[record.pc].awaits; });
}

bool is_fence_across_barrier(const Conflict& c) {
  return !c.involves_read_only() && c.order.ordering == Ordering::fence_across_barrier;
}

bool is_last_block(const Conflict& c) {
  return !c.involves_read_only() && c.order.ordering == Ordering::unfenced_ticket;
}

// Such an access goes past the multiprocessor's cache, and is not moved ahead of the wait.
bool is_strong_after_flag(const Conflict& c) {
  return !c.involves_read_only() && c.order.ordering == Ordering::unfenced_flag &&
         c.later.op.is_strong() && (c.same_block() || c.later.op.scope != sim::Scope::block);
}

// A thread that wrote the same value itself reads that value, whoever wrote last.
bool is_same_value(const Conflict& c) {
  if (c.later.op.kind != Op::load) return c.same_value;
  return c.earlier.op.kind == Op::store && !c.involves_read_only() &&
         std::ranges::any_of(c.history, [&](const Record& own) {
           return (own.same_value || c.record.same_value) &&
                  c.access.warp.program().ops[own.pc].kind == Op::store &&
                  unsynced_lanes(own, c.thread) != own.lanes;
         });
}

bool is_first_guess(const Conflict::Side& load, const Conflict::Side& other) {
  if (load.op.kind != Op::load || !other.op.is_strong() || is_volatile_store(other.op))
    return false;
  // With -G, atomicCAS is a function, and the guess may reach it through memory.
  return load.role.guesses || (other.op.update == sim::Update::compare_and_swap &&
                               other.op.routine != 0 && other.op.routine != load.op.routine);
}

bool is_stale_guess(const Conflict& c) {
  return is_first_guess(c.earlier, c.later) || is_first_guess(c.later, c.earlier);
}

bool is_mixed_width(const Conflict& c) { return c.in_scope() && !is_volatile_data(c); }

bool is_within_library(const Conflict& c) {
  return c.earlier.role.in_library && c.later.role.in_library &&
         (!c.same_block() || (c.involves_read_only() && c.order.ordering != Ordering::none));
}

bool is_read_before_shuffle(const Conflict& c) {
  return c.earlier.role.in_toolkit && c.later.role.in_toolkit && c.same_warp() &&
         c.earlier.op.kind == Op::load && c.record.time < c.thread.order.exchanged;
}

bool is_update_in_place(const Conflict& c) {
  return c.earlier.op.is(Op::read_only) && c.same_warp() &&
         c.record.lanes == sim::bit(c.thread.lane);
}

const std::array<Exemption, 9> exemptions{{
    {"Same value", is_same_value},
    {"First guess", is_stale_guess},
    {"Mixed widths", is_mixed_width},
    {"Within a library", is_within_library},
    {"A library's shuffle", is_read_before_shuffle},
    {"Fence across a barrier", is_fence_across_barrier},
    {"Last block", is_last_block, Id::unfenced_ticket},
    {"Volatile after a flag", is_strong_after_flag, Id::unfenced_flag},
    {"Update in place", is_update_in_place, Id::read_only_then_written},
}};

}  // namespace

std::span<const Exemption> all_exemptions() { return exemptions; }

const Exemption* exemption_for(const Conflict& conflict) {
  const auto* found = std::ranges::find_if(
      exemptions, [&](const Exemption& exemption) { return exemption.covers(conflict); });
  return found == exemptions.end() ? nullptr : found;
}

bool is_volatile_data(const Conflict& c) {
  const auto is_data = [&](const Conflict::Side& store, const Conflict::Side& other) {
    if (!is_volatile_store(store.op) || store.role.in_library) return false;
    if (other.op.kind != Op::load) return !other.role.awaits;
    if (other.op.order != sim::Order::volatile_ || other.role.awaits) return false;
    const bool is_fenced_flag =
        store.role.hands_over && (other.role.hands_over || other.role.observes);
    if (c.access.region.is_global() && (other.role.only_compared || is_fenced_flag)) return false;
    return !store.role.hands_over || !is_awaited(c);
  };
  return is_data(c.earlier, c.later) || is_data(c.later, c.earlier);
}

}  // namespace lab::analyses
