#include "analyses/races/lifetimes.hpp"

#include <algorithm>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/races/flights.hpp"

namespace lab::analyses {
namespace {

struct Initialized {
  Record by{};
};

struct StudiedWaits {
  std::map<const sim::Op*, bool> is_ignored;
};

struct Visitors {
  struct Visit {
    Record record;
    const sim::Region* region;
  };

  bool has_met_cluster = false;  // The block itself has, so it knows that the others have started.
  std::map<const sim::Warp*, Visit> latest;
};

}  // namespace

void Lifetimes::on_block_start(const sim::Block& block) {
  if (block.launch().cluster.volume() > 1) block.shadow.get<Visitors>() = {};
}

void Lifetimes::report(Id id, const sim::Warp& warp, const Record& record,
                       const sim::Region& region) {
  const sim::Op& op = warp.program().ops[record.pc];
  if (!diagnostics_.first(&op, this, int(id))) return;
  diagnostics_.add({.id = id,
                    .arguments = {{"who", subject(warp, sim::first_lane(record.lanes))},
                                  {"other", block_name(warp.launch(), region.owner->index())}},
                    .sites = {site_of(warp, op)},
                    .element = protocol::Element{region.name}});
}

void Lifetimes::on_block_end(const sim::Block& block) {
  if (block.launch().cluster.volume() == 1) return;
  for (const auto& [warp, visit] : block.shadow.get<Visitors>().latest) {
    Record rest = visit.record;
    for (const sim::Warp& own : block.warps())
      for (const unsigned lane : sim::each(rest.lanes != 0 ? own.present() : 0))
        rest.lanes = HappensBefore::unordered_lanes(rest, Thread::of(own, lane));
    if (rest.lanes != 0) report(Id::block_may_have_exited, *warp, rest, *visit.region);
  }
}

void Lifetimes::visit(const sim::Warp& warp, const sim::Op& op, const sim::Region& region,
                      Record record) {
  if (region.owner->has_exited()) return report(Id::block_may_have_exited, warp, record, region);
  if (!warp.block().shadow.get<Visitors>().has_met_cluster)
    report(Id::block_may_not_have_started, warp, record, region);
  // The owner must wait for a copy itself.
  if (!op.is(sim::Op::asynchronous) && (op.is_access() || op.opcode == "mbarrier"))
    region.owner->shadow.get<Visitors>().latest[&warp] = {record, &region};
}

void Lifetimes::on_access(const sim::Access& access) {
  if (access.warp.launch().cluster.volume() == 1) return mute();
  const sim::Block* owner = access.region.owner;
  if (!owner || owner == &access.warp.block() || access.is_skipped()) return;
  const sim::Mask lanes =
      access.async ? sim::bit(access.thread_lane(sim::first_lane(access.lanes))) : access.lanes;
  visit(access.warp, access.op, access.region, order_.record(access.warp, access.op, lanes));
}

void Lifetimes::check_initialized(const sim::Signal& signal) {
  const sim::Mbarrier& barrier = *signal.barrier;
  const Record& initialized = barrier.shadow.get<Initialized>().by;
  const sim::Warp& warp = signal.warp;
  Thread thread = Thread::of(warp, 0);
  for (const unsigned lane : sim::each(signal.lanes)) {
    thread.lane = lane;
    // A wait must not vouch for itself, so this observer comes before the race detector.
    if (HappensBefore::unordered_lanes(initialized, thread) == 0) continue;
    if (!diagnostics_.first(barrier.initialized_by, this)) return;
    const bool is_remote = barrier.region->owner != &warp.block();
    return diagnostics_.add(
        {.id = Id::mbarrier_not_ready,
         .advice = is_remote ? Advice::remote_mbarrier_not_ready : Advice::usual,
         .arguments = {{"who", subject(warp, lane)}},
         .sites = {site_of(warp, signal.op, "uses it"),
                   site_of(warp, *barrier.initialized_by, "initialises it")},
         .element = element_of(warp, signal.op, *barrier.region, std::int64_t(barrier.offset))});
  }
}

void Lifetimes::check_wait(const sim::Signal& wait) {
  const sim::Warp& warp = wait.warp;
  const sim::Mbarrier& barrier = *wait.barrier;
  const auto [ignored, added] =
      warp.program().shadow.get<StudiedWaits>().is_ignored.try_emplace(&wait.op);
  if (added)
    ignored->second = std::ranges::all_of(
        DataFlow::of(warp.program()).trace(wait.op, &Use::computes), &Use::computes);
  const unsigned lane = sim::first_lane(wait.lanes);
  const bool is_early =
      !ignored->second && wait.phase > 0 &&
      barrier.shadow.get<Witnesses>().by_warp[warp.index()].arrived_in < wait.phase &&
      !knows_phase_ended(barrier, wait.phase - 1, Thread::of(warp, lane));
  if ((!is_early && !ignored->second) || !diagnostics_.first(&wait.op, this)) return;
  diagnostics_.add(
      {.id = is_early ? Id::wait_may_pass_early : Id::wait_result_ignored,
       .arguments = {{"who", subject(warp, lane)},
                     {"phase", std::to_string(wait.phase)},
                     {"before", std::to_string(wait.phase - 1)}},
       .sites = {site_of(warp, wait.op)},
       .element = element_of(warp, wait.op, *barrier.region, std::int64_t(barrier.offset))});
}

void Lifetimes::on_signal(const sim::Signal& signal) {
  const sim::Block& block = signal.warp.block();
  if (signal.kind == sim::Signal::wait && signal.object == &block.cluster().barrier())
    block.shadow.get<Visitors>().has_met_cluster = true;
  if (!signal.barrier) return;
  const Record record = order_.record(signal.warp, signal.op, signal.lanes);
  if (signal.kind == sim::Signal::initialization) {
    signal.barrier->shadow.get<Initialized>().by = record;
    return;
  }
  check_initialized(signal);
  if (signal.kind == sim::Signal::wait) check_wait(signal);
  if (signal.barrier->region->owner != &block)
    visit(signal.warp, signal.op, *signal.barrier->region, record);
}

}  // namespace lab::analyses
