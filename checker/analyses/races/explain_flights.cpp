// Works out which wait is missing or wrong.
#include <algorithm>

#include "analyses/describe.hpp"
#include "analyses/races/flights.hpp"

namespace lab::analyses {
namespace {

using sim::AsyncWork;

struct Cause {
  Advice advice;
  const sim::Op* wait = nullptr;
  const char* label = "";
};

const Flight::Ending* ending_of(const EarlyAccess& early) {
  const std::vector<Flight::Ending>& endings = early.work.shadow.get<Flight>().endings;
  const auto found = std::ranges::find_if(endings, [&](const Flight::Ending& ending) {
    return sim::has(ending.lanes, early.work_lane) && !(early.work_writes && ending.only_reads);
  });
  return found == endings.end() ? nullptr : &*found;
}

Cause group_cause(const EarlyAccess& early, Diagnostic& diagnostic) {
  const AsyncWork& work = early.work;
  const bool is_bulk = work.kind == AsyncWork::bulk_copy;
  const GroupWaits::Latest& wait = work.warp->shadow.get<GroupWaits>().by_kind[work.kind];
  if (ending_of(early)) return {Advice::wait_covers_one_thread, wait.op, "its own thread waits"};
  const sim::Warp& warp = early.access.warp;
  const bool is_own = work.warp == &warp && early.work_lane == early.access.thread_lane(early.lane);
  if (!wait.op || wait.time <= work.shadow.get<Flight>().start.time) {
    // The copy's thread may be about to make the wait that this one has just made, or that it made
    // last time.
    const GroupWaits::Latest& own = warp.shadow.get<GroupWaits>().by_kind[work.kind];
    const sim::Op* other = own.time > warp.block().shadow.get<BlockOrder>().synced ? own.op
                           : is_bulk                                               ? wait.op
                                                                                   : nullptr;
    if (!is_own && other) return {Advice::wait_covers_one_thread, other, "waits"};
    return {!is_bulk ? Advice::no_wait_for_copy : Advice::no_wait_for_bulk_copy};
  }
  const std::uint32_t age = wait.committed[early.work_lane] - work.group[early.work_lane];
  if (age == 0) return {Advice::copy_not_committed, wait.op, "waits"};
  if (age > wait.op->offset)
    return {wait.op->mode != 0 ? Advice::waited_only_for_reads : Advice::another_lane_waited,
            wait.op, "waits"};
  diagnostic.arguments.insert(
      {{"left", std::to_string(wait.op->offset)}, {"needed", std::to_string(age - 1)}});
  return {is_own || is_bulk ? Advice::too_few_groups : Advice::too_few_groups_or_early_refill,
          wait.op, "waits"};
}

Cause mbarrier_cause(const EarlyAccess& early, Diagnostic& diagnostic) {
  const AsyncWork& work = early.work;
  const sim::Mbarrier& barrier = *work.barrier;
  const sim::Warp& warp = early.access.warp;
  if (barrier.region->owner != &warp.block()) return {Advice::remote_copy_not_known};
  const Witnesses::Latest& wait = barrier.shadow.get<Witnesses>().by_warp[warp.index()];
  const Flight::Ending* ending = ending_of(early);
  if (work.kind == AsyncWork::bulk_copy && !barrier.expected_by && wait.phase >= 0)
    return {Advice::bytes_not_expected, wait.op, "waits"};
  if (wait.phase >= work.issued_in && (!ending || ending->phase > wait.phase)) {
    diagnostic.arguments["expected"] = std::to_string(barrier.bytes_before);
    if (work.kind == AsyncWork::copy)
      return {Advice::copy_not_counted, barrier.initialized_by, "sets the count"};
    return {Advice::too_few_bytes_expected, barrier.expected_by, "expects too few bytes"};
  }
  if (wait.is_stale) return {Advice::wrong_phase, wait.op, "waits for the wrong phase"};
  if (ending && barrier.awaited >= ending->phase) return {Advice::another_thread_waited};
  if (wait.op && wait.record.time > work.shadow.get<Flight>().start.time)
    return {Advice::refill_needs_mbarrier};
  return {wait.op ? Advice::no_wait_or_early_refill : Advice::no_mbarrier_wait};
}

Cause product_cause(const EarlyAccess& early) {
  const AsyncWork* copy = early.access.async ? early.access.async->work.get() : nullptr;
  const sim::Op* stale = nullptr;
  if (copy && copy->barrier) {
    const Advice advice = refill_advice(*copy, early.work.shadow.get<Flight>().start, stale);
    if (advice != Advice::refill_needs_mbarrier)
      return {advice, stale, "waits for the wrong phase"};
  }
  const bool is_remote = &early.work.warp->block() != &early.access.warp.block();
  return {is_remote && copy ? Advice::product_of_another_block : Advice::product_still_reads};
}

Advice plain_refill_advice(const AsyncWork& work) {
  return work.warp->block().mbarriers().empty() ? Advice::refill_needs_barrier
                                                : Advice::refill_needs_mbarrier;
}

}  // namespace

Advice refill_advice(const AsyncWork& work, const Record& read, const sim::Op*& stale_wait) {
  if (!work.barrier) return plain_refill_advice(work);
  const Witnesses::Latest& wait = work.barrier->shadow.get<Witnesses>().by_warp[read.warp];
  if (!wait.op)
    return work.issued_in == 0 ? Advice::no_mbarrier_wait : Advice::no_wait_or_early_refill;
  if (!wait.is_stale) return Advice::refill_needs_mbarrier;
  stale_wait = wait.op;
  return Advice::wrong_phase;
}

Diagnostic explain(const EarlyAccess& early) {
  const sim::Access& access = early.access;
  const AsyncWork& work = early.work;
  const bool is_product = work.kind == AsyncWork::product;
  const sim::Warp& warp = access.warp;
  std::string starter =
      is_product ? "" : " by " + thread_name(warp.launch(), work.warp->thread(early.work_lane));
  if (&work.warp->block() != &warp.block())
    starter += " of " + block_name(warp.launch(), work.warp->block().index());
  Diagnostic diagnostic{
      .id = Id::access_in_flight,
      .arguments = {{"who", subject(warp, access.thread_lane(early.lane))},
                    {"verb", verb(access.op)},
                    {"work", (is_product ? "a wgmma" : "an asynchronous copy") + starter},
                    {"what", is_product ? "wgmma" : "copy"},
                    {"use", early.work_writes ? "writing" : "reading"},
                    {"memory", memory_name(access.region)}},
      .sites = {site_of(warp, access.op, verb(access.op)),
                {is_product ? "starts the wgmma" : "starts the copy",
                 warp.program().sources[work.op->source].lines, warp.launch().launched_at, true}},
      .element =
          element_of(warp, access.op, access.region, std::int64_t(access.offsets[early.lane]))};

  Cause cause = is_product     ? product_cause(early)
                : work.barrier ? mbarrier_cause(early, diagnostic)
                               : group_cause(early, diagnostic);
  const bool refills = access.async && access.op.kind != sim::Op::load && early.work_writes &&
                       !access.region.is_global();
  if (refills && cause.advice != Advice::wrong_phase) cause = {Advice::two_copies_to_one_place};
  diagnostic.advice = cause.advice;
  if (cause.wait) diagnostic.sites.push_back(site_of(warp, *cause.wait, cause.label));
  add_origin(diagnostic, access.region);
  return diagnostic;
}

}  // namespace lab::analyses
