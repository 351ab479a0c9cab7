#include "analyses/races/locks.hpp"

#include <algorithm>

#include "analyses/describe.hpp"
#include "analyses/races/conflict.hpp"

namespace lab::analyses {
namespace {

using sim::Op;
using sim::Scope;

bool is_lock_loop(const Op& op, const Role& role) {
  return op.kind == Op::atomic && role.repeats && !role.guesses && !role.in_library;
}

// The value that it finds, if this lane gets the lock.
std::optional<std::uint32_t> taken_from(const sim::Access& access, unsigned lane) {
  const Op& op = access.op;
  if (op.bytes() < 4 || !takes_lock(access, lane)) return std::nullopt;
  for (const unsigned other : sim::each(access.lanes & (sim::bit(lane) - 1)))
    if (access.offsets[other] == access.offsets[lane]) return std::nullopt;
  std::uint32_t found = 0;
  std::memcpy(&found, access.region.data + access.offsets[lane], sizeof found);
  const bool swaps = op.update == sim::Update::compare_and_swap;
  const auto free = std::uint32_t(swaps ? access.warp.in(op, 1)[lane] : 0);
  return found == free ? std::optional(found) : std::nullopt;
}

}  // namespace

void Locks::on_launch(const sim::Launch& launch) {
  const std::vector<Op>& ops = launch.program->ops;
  const Roles& roles = Roles::of(*launch.program);
  guarded_.clear();
  has_locks_ = std::ranges::any_of(
      ops, [&](const Op& op) { return is_lock_loop(op, roles.by_op[&op - ops.data()]); });
}

void Locks::on_block_start(const sim::Block& block) {
  if (has_locks_) block.shadow.get<Holds>() = {};
}

void Locks::fence(Hold& hold, sim::Order order, Scope scope) {
  if (sim::acquires(order)) hold.acquired = std::max(hold.acquired, Fence(scope));
  if (sim::releases(order) && scope >= hold.release_needed) hold.unreleased.reset();
}

void Locks::on_synchronization(const sim::Synchronization& event) {
  if (!has_locks_) return;
  auto& holds = event.block.shadow.get<Holds>();
  holds.phase += event.is_opening();
  if (event.object != sim::Synchronization::fence) return;
  for (const unsigned lane : sim::each(event.participants[0]))
    for (Hold& hold : holds.by_thread[event.only_warp().thread(lane)])
      fence(hold, event.order, event.scope);
}

void Locks::guard(const sim::Access& access, unsigned lane, Hold& hold, std::uint64_t phase) {
  const sim::Warp& warp = access.warp;
  const Op& op = access.op;
  const Guarded own{.op = &op,
                    .taken_at = hold.taken_at,
                    .block = warp.block().index(),
                    .thread = warp.thread(lane),
                    .phase = phase,
                    .acquired = hold.acquired};
  const sim::Address address = access.region.base + access.offsets[lane];
  const bool writes = op.kind != Op::load;
  for (const bool other_writes : {true, false}) {
    const auto found = guarded_.find({hold.lock, address, other_writes});
    if (found == guarded_.end() || (!writes && !other_writes)) continue;
    const Guarded& other = found->second;
    const bool same_block = other.block == own.block;
    if (same_block ? other.thread == own.thread || other.phase != phase
                   : !access.region.is_global())
      continue;
    const Scope needed = same_block ? Scope::block : Scope::device;
    const bool was_fenced = other.acquired >= needed;
    if (was_fenced && hold.unreleased && hold.release_needed >= needed) continue;
    if (!was_fenced && !diagnostics_.first(&warp.program(), nullptr, any_race)) continue;
    std::string rival = thread_name(warp.launch(), other.thread);
    if (!same_block) rival += " of " + block_name(warp.launch(), other.block);
    Diagnostic race{
        .id = Id::unfenced_lock,
        .advice = was_fenced       ? Advice::no_release
                  : other.acquired ? Advice::narrow_acquire
                                   : Advice::no_acquire,
        .arguments = {{"who", subject(warp, lane)},
                      {"verb", verb(op.kind)},
                      {"rival", rival},
                      {"rival_verb", verb(other.op->kind)},
                      {"memory", memory_name(access.region)}},
        .sites = {site_of(warp, op, verb(op.kind)), site_of(warp, *other.op, verb(other.op->kind))},
        .element = element_of(warp, op, access.region, std::int64_t(access.offsets[lane]))};
    add_origin(race, access.region);
    if (was_fenced) {
      hold.unreleased = std::move(race);
      hold.release_needed = needed;
    } else {
      race.sites.push_back(site_of(warp, *other.taken_at, "waits"));
      diagnostics_.add(race);
    }
  }
  Guarded& kept = guarded_.try_emplace({hold.lock, address, writes}, own).first->second;
  if (own.acquired <= kept.acquired) kept = own;
}

void Locks::on_access(const sim::Access& access) {
  if (!has_locks_) return mute();
  if (access.async || (!access.region.is_global() && access.region.kind != sim::Region::shared))
    return;
  const sim::Warp& warp = access.warp;
  const Op& op = access.op;
  auto& holds = warp.block().shadow.get<Holds>();
  const bool may_take = is_lock_loop(op, Roles::of(warp.program()).by_op[warp.pc(op)]);
  if (!may_take && holds.by_thread.empty()) return;
  for (const unsigned lane : sim::each(access.lanes)) {
    std::vector<Hold>& held = holds.by_thread[warp.thread(lane)];
    const auto freed = std::ranges::find_if(held, [&](const Hold& hold) {
      return hold.lock.region == &access.region && hold.lock.offset == access.offsets[lane];
    });
    if (freed != held.end()) {
      if (op.kind == Op::load) continue;
      fence(*freed, op.order, op.scope);
      if (std::optional<Diagnostic>& race = freed->unreleased;
          race && diagnostics_.first(&warp.program(), nullptr, any_race)) {
        race->sites.push_back(site_of(warp, op, "hands over"));
        diagnostics_.add(*race);
      }
      held.erase(freed);
    } else if (const auto free = may_take ? taken_from(access, lane) : std::nullopt) {
      held.push_back({.lock = {.region = &access.region,
                               .block = access.region.is_global() ? 0 : warp.block().index(),
                               .offset = access.offsets[lane],
                               .free_value = *free},
                      .taken_at = &op,
                      .acquired = sim::acquires(op.order) ? Fence(op.scope) : std::nullopt});
    } else if (op.order <= sim::Order::volatile_) {
      for (Hold& hold : held) guard(access, lane, hold, holds.phase);
    }
  }
}

}  // namespace lab::analyses
