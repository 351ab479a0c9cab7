// Works out what would mend a race.
#include <algorithm>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/races/conflict.hpp"
#include "analyses/races/flights.hpp"

namespace lab::analyses {
namespace {

using sim::Op;
using sim::Order;

// The load and the store of a statement such as count[i] += 1.
bool are_one_update(const sim::Program& program, const Op& one, const Op& other) {
  const Op& load = one.kind == Op::load ? one : other;
  const Op& store = one.kind == Op::load ? other : one;
  return load.kind == Op::load && store.kind == Op::store && !one.is_strong() &&
         !one.is(Op::of_tile) && load.in[0] == store.in[0] && load.offset == store.offset &&
         std::ranges::any_of(
             DataFlow::of(program).trace(load, &Use::computes),
             [&](const Use& use) { return use.op == &store || use.input == Use::guard; }) &&
         &load < &store;
}

// Unrolling and inlining make many copies of one such statement, and any two may meet.
bool is_part_of_update(const Op& op, const sim::Program& program) {
  return std::ranges::any_of(program.ops, [&](const Op& other) {
    return other.source == op.source && other.routine == op.routine &&
           are_one_update(program, op, other);
  });
}

bool is_plain_spin(const sim::Program& program, const Op& load) {
  if (load.kind != Op::load || load.is_strong()) return false;
  const auto is_tested = [](const Use& use) {
    return use.only_moves() || use.op->kind == Op::test;
  };
  const auto rereads = [&](const Op* op) {
    return op->kind == Op::load && op->source == load.source && op->in[0] == load.in[0];
  };
  const auto works = [&](const Op* op) {
    const bool writes = op->is_access() && op->kind != Op::load && !op->is(Op::parameter);
    return writes || op->kind == Op::barrier || std::ranges::count(op->out, load.in[0]) != 0;
  };
  return std::ranges::any_of(DataFlow::of(program).trace(load, is_tested), [&](const Use& use) {
    if (use.op->kind != Op::branch) return false;
    const std::vector<const Op*> loop = controlled_by(program, *use.op);
    return std::ranges::any_of(loop, rereads) && std::ranges::none_of(loop, works);
  });
}

// The kind of access by which the code before this store waits at the same place, if it does.
std::optional<Op::Kind> waited_with(const Conflict& c, const Op& store) {
  const sim::Warp& warp = c.access.warp;
  std::vector<std::uint32_t> pcs{warp.pc(c.later.op)};
  for (const Record& record : c.history) pcs.push_back(record.pc);
  for (const std::uint32_t pc : pcs) {
    const Role& role = Roles::of(warp.program()).by_op[pc];
    const Op& wait = warp.program().ops[pc];
    const bool counts = wait.update < sim::Update::exchange;
    if (store.kind == Op::store && role.repeats && !role.guesses && !counts && &wait < &store)
      return wait.kind;
  }
  return std::nullopt;
}

// What is wrong with a flag or a lock, if the race is at one.
std::optional<Advice> advice_on_flag(const Conflict& c) {
  const sim::Program& program = c.access.warp.program();
  for (const Op* op : {&c.earlier.op, &c.later.op}) {
    if (is_plain_spin(program, *op)) return Advice::plain_spin;
    const std::optional<Op::Kind> wait = waited_with(c, *op);
    if (wait == Op::atomic && !op->is_strong()) return Advice::plain_unlock;
    if (wait == Op::load && !c.either(Op::load)) return Advice::test_then_set;
  }
  return std::nullopt;
}

struct BrokenFlag {
  bool found = false;
};

// The data behind a broken flag races too, though its fences may be right.
std::optional<Advice> advice_on_accesses(const Conflict& c) {
  auto& flag = c.access.warp.program().shadow.get<BrokenFlag>();
  if (const std::optional<Advice> advice = advice_on_flag(c)) {
    flag.found = true;
    return advice;
  }
  if (c.involves_read_only()) return Advice::read_only_in_place;
  return flag.found ? std::optional(Advice::mend_flag_first) : std::nullopt;
}

Advice advice_across_blocks(const Conflict& c) {
  if (c.access.region.owner) return Advice::no_cluster_barrier;
  const auto [weaker, stronger] = std::minmax(c.earlier.op.order, c.later.op.order);
  if (weaker != Order::weak && !c.in_scope()) return Advice::block_scoped_atomic;
  if (c.either(Op::atomic) && c.either(Op::store)) return Advice::starting_value;
  if (weaker < Order::relaxed && stronger >= Order::relaxed && !c.either(Op::atomic))
    return Advice::half_atomic;
  return c.either(Op::load) ? Advice::read_across_blocks : Advice::writes_across_blocks;
}

Advice advice_across_warps(const Conflict& c) {
  if (!c.access.warp.block().mbarriers().empty()) return Advice::no_mbarrier_between;
  if (c.thread.block.arrived.empty()) return Advice::no_barrier;
  const auto& use = c.access.warp.block().shadow.get<NamedBarrierUse>();
  const unsigned own = c.access.warp.index();
  const unsigned common = use.arrived[own] & use.arrived[c.record.warp];
  if (common == 0) return Advice::outside_named_barrier;
  const unsigned reader = c.earlier.op.kind == Op::load ? c.record.warp : own;
  return use.waited[reader] & common ? Advice::wrong_side_of_barrier : Advice::arrival_without_wait;
}

Advice advice_within_block(const Conflict& c) {
  const Op& one = c.earlier.op;
  const Op& other = c.later.op;
  const sim::Program& program = c.access.warp.program();
  if (&one == &other) return Advice::one_store_many_values;
  if (are_one_update(program, one, other) ||
      (is_part_of_update(one, program) && is_part_of_update(other, program)))
    return Advice::lost_update;
  if (c.either(Op::atomic) && c.either(Op::load) && c.access.region.is_global() &&
      (one.order == Order::weak || other.order == Order::weak))
    return Advice::plain_read_beside_atomic;
  if (!c.same_warp()) return advice_across_warps(c);
  if (one.order == Order::volatile_ || other.order == Order::volatile_)
    return Advice::volatile_lanes;
  const auto is_between = [&](const Op& op) { return op.kind == Op::collective; };
  return &one < &other && std::any_of(&one, &other, is_between) ? Advice::shuffle_orders_nothing
                                                                : Advice::lanes_out_of_step;
}

// The wait that was meant to put the later access after the earlier, if there was one.
const Wait* wait_between(const Conflict& c, Wait Waits::* which) {
  const sim::Warp& warp = c.access.warp;
  auto& block = warp.block().shadow.get<BlockWaits>();
  for (const Waits* waits :
       {&block.by_thread[warp.thread(c.thread.lane)], static_cast<Waits*>(&block)}) {
    const Wait& wait = waits->*which;
    const bool from_this_block = wait.write.block == std::uint32_t(warp.block().index());
    const bool came_too_soon = wait.write.same_warp(c.record) && !c.same_warp() &&
                               c.earlier.op.kind == Op::store && c.later.op.kind == Op::load &&
                               unsynced_lanes(wait.waiter, c.thread) == 0;
    if (wait.read && (wait.write.time > c.record.time || came_too_soon) &&
        (from_this_block || !c.same_block()))
      return &wait;
  }
  return nullptr;
}

bool was_released(const Conflict& c, const Wait& wait) {
  return std::ranges::any_of(std::array{&wait.offer.to_block, &wait.offer.to_device},
                             [&](const Knowledge* offer) {
                               return unknown_lanes(c.record, sim::bit(c.order.lane),
                                                    offer->under(Ordering::unfenced_flag)) == 0;
                             });
}

Advice handover_advice(const Conflict& c, const Wait& wait) {
  if (unsynced_lanes(wait.waiter, c.thread) != 0) return Advice::only_one_waited;
  const Op& write = c.access.warp.program().ops[wait.write.pc];
  if (!c.same_block() && std::min(wait.read->scope, write.scope) == sim::Scope::block)
    return Advice::block_scoped_flag;
  if (&write == wait.read && wait.write.time < c.record.time &&
      write.update >= sim::Update::exchange)
    return Advice::lock_does_not_exclude;
  if (wait.write.time < c.record.time) return Advice::no_release;
  const auto& fenced_at = c.access.warp.block().shadow.get<BlockWaits>().fenced_at;
  const bool any_acquire = sim::acquires(wait.read->order) || fenced_at[0] > wait.waiter.time;
  const bool wide_acquire =
      (sim::acquires(wait.read->order) && wait.read->scope != sim::Scope::block) ||
      fenced_at[1] > wait.waiter.time;
  if (was_released(c, wait))
    return any_acquire && !wide_acquire && !c.same_block() ? Advice::narrow_acquire
                                                           : Advice::no_acquire;
  return (c.same_block() ? any_acquire : wide_acquire) ? Advice::no_release : Advice::no_fences;
}

Diagnostic describe_conflict(Id id, const Conflict& c) {
  const sim::Warp& warp = c.access.warp;
  const Op& op = c.later.op;
  std::string rival = thread_name(warp.launch(), c.record.warp * sim::warp_size + c.order.lane);
  if (!c.same_block()) rival += " of " + block_name(warp.launch(), c.record.block);
  return {.id = id,
          .arguments = {{"who", subject(warp, c.thread.lane)},
                        {"verb", verb(op)},
                        {"rival", rival},
                        {"rival_verb", verb(c.earlier.op)},
                        {"memory", memory_name(c.access.region)}},
          .sites = {site_of(warp, op, verb(op)), site_of(warp, c.earlier.op, verb(c.earlier.op))},
          .element = element_of(warp, op, c.access.region,
                                std::int64_t(c.offset - c.offset % op.type.size))};
}

}  // namespace

void report_race(const Conflict& c, Diagnostics& diagnostics) {
  const sim::Warp& warp = c.access.warp;
  if (!diagnostics.first(std::min(&c.earlier.op, &c.later.op),
                         std::max(&c.earlier.op, &c.later.op)))
    return;
  diagnostics.first(&warp.program(), nullptr, any_race);
  const bool stale = c.involves_read_only() && c.order.ordering != Ordering::none;
  Diagnostic race = describe_conflict(stale ? Id::read_only_load_of_written_data : Id::race, c);
  add_origin(race, c.access.region);
  if (stale) return diagnostics.add(race);

  const Wait* wait = wait_between(c, &Waits::latest_released);
  if (!wait || !was_released(c, *wait)) wait = wait_between(c, &Waits::latest);
  const std::optional<Advice> own = advice_on_accesses(c);
  const Advice usual =
      own.value_or(c.same_block() ? advice_within_block(c) : advice_across_blocks(c));
  // A race at the flag itself is not for want of a fence.
  const bool at_flag =
      wait && (own || wait->read == &c.later.op || usual == Advice::block_scoped_atomic);
  race.advice = wait && !at_flag ? handover_advice(c, *wait) : usual;
  if (wait && !at_flag)
    race.sites.insert(race.sites.begin() + 2,
                      {site_of(warp, *wait->read, "waits"),
                       site_of(warp, warp.program().ops[wait->write.pc], "hands over")});
  const auto is_relaxed_arrival = [](const Op& op) {
    return op.opcode == "barrier" && op.order == Order::relaxed;
  };
  if (c.access.region.owner && warp.block().cluster().barrier().phase != 0 &&
      (race.advice == Advice::no_cluster_barrier || race.advice == Advice::no_barrier) &&
      std::ranges::any_of(warp.program().ops, is_relaxed_arrival))
    race.advice = Advice::relaxed_cluster_barrier;
  if (c.access.async && c.earlier.op.kind == Op::load && c.access.region.owner) {
    const Op* stale = nullptr;
    race.advice = refill_advice(*c.access.async->work, c.record, stale);
    if (stale) race.sites.push_back(site_of(warp, *stale, "waits for the wrong phase"));
  }
  const RacingPair pair{
      .region = &c.access.region,
      .offset = c.offset,
      .element_bytes = c.later.op.type.size,
      .sides = {{{warp.block().index(), warp.thread(c.thread.lane)},
                 {c.record.block, c.record.warp * sim::warp_size + c.order.lane}}}};
  diagnostics.add(race, &pair);
}

void report_note(Id id, const Conflict& c, Diagnostics& diagnostics) {
  const sim::Warp& warp = c.access.warp;
  const Wait& wait = warp.block().shadow.get<BlockWaits>().latest_released;
  const Op* read = id == Id::read_only_then_written || !wait.read ? &c.later.op : wait.read;
  if (id == Id::unfenced_ticket && wait.read && unsynced_lanes(wait.waiter, c.thread) != 0 &&
      c.thread.order.exchanged > wait.waiter.time)
    id = Id::ticket_by_shuffle;
  if (!diagnostics.first(read, nullptr, -1 - int(id))) return;
  Diagnostic note = describe_conflict(id, c);
  if (read != &c.later.op)
    note.sites.insert(
        note.sites.begin(),
        site_of(warp, *read, id == Id::ticket_by_shuffle ? "the ticket" : "no fence follows"));
  add_origin(note, c.access.region);
  diagnostics.add(note);
}

}  // namespace lab::analyses
