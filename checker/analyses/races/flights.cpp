#include "analyses/races/flights.hpp"

#include <algorithm>

#include <utility>

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

using sim::AsyncWork;

constexpr std::size_t bucket_bytes = 128;
constexpr std::size_t phases_kept = 64;
constexpr std::size_t reads_before_tidying = 64;

// Some words of a bucket that one lane's work reads or writes.
struct Claim {
  sim::SharedWork work;
  const Flight* flight;
  std::uint32_t words;
  unsigned lane;
};

struct Bucket {
  std::vector<Claim> writes;
  std::vector<Claim> reads;
};

struct SharedClaims {
  std::vector<Bucket> buckets;
};

// In global memory, only work that has not ended is kept.
struct GlobalClaims {
  struct Pieces {
    sim::SharedWork work;
    sim::Mask lanes;
    sim::Lanes offsets;
    std::size_t bytes;
    std::size_t first;
    std::size_t last;
  };

  std::uint64_t launch = 0;
  std::vector<Pieces> writes;
  std::vector<Pieces> reads;
};

// How much is known of some work's end.
enum class Known : std::uint8_t { not_yet, to_thread, to_block };

Known knows(const Record& wait, const Thread& thread) {
  if (wait.time < thread.block.synced && thread.warp.launch().cluster.volume() == 1)
    return Known::to_block;
  return HappensBefore::follows_any(wait, thread) ? Known::to_thread : Known::not_yet;
}

Known knows_phase(const sim::Phased& object, std::int64_t phase, const Thread& thread) {
  const auto& witnesses = object.shadow.get<Witnesses>();
  const Witnesses::Latest& own = witnesses.by_warp[thread.warp.index()];
  if (own.phase >= phase)
    if (const Known known = knows(own.record, thread); known != Known::not_yet) return known;
  if (phase <= witnesses.forgotten) return Known::to_thread;
  for (auto seen = witnesses.by_phase.lower_bound(phase); seen != witnesses.by_phase.end(); ++seen)
    for (const Record& wait : seen->second)
      if (const Known known = knows(wait, thread); known != Known::not_yet) return known;
  return Known::not_yet;
}

Known knows_end(const Claim& claim, bool of_writes, const Thread& thread) {
  for (const Flight::Ending& ending : claim.flight->endings) {
    if (!sim::has(ending.lanes, claim.lane) || (of_writes && ending.only_reads)) continue;
    Record wait = claim.flight->start;
    wait.time = ending.time;
    wait.lanes = sim::bit(claim.lane);
    const Known known =
        ending.object ? knows_phase(*ending.object, ending.phase, thread) : knows(wait, thread);
    if (known != Known::not_yet) return known;
  }
  return Known::not_yet;
}

std::uint32_t words_of(std::size_t offset, std::size_t bytes) {
  return std::uint32_t(((std::uint64_t{1} << (bytes + 3) / 4) - 1) << offset % bucket_bytes / 4);
}

bool both_reduce(const sim::Access& access, const AsyncWork& work) {
  return access.op.kind == sim::Op::atomic && work.update != sim::Update::none;
}

// A warp's products end in order, so its later read of some words stands for its earlier.
void drop_repeated_reads(std::vector<Claim>& reads) {
  std::map<const sim::Warp*, std::uint32_t> later;
  std::for_each(reads.rbegin(), reads.rend(), [&](Claim& claim) {
    if (claim.work->kind != AsyncWork::product) return;
    std::uint32_t& words = later[claim.work->warp];
    claim.words &= ~std::exchange(words, words | claim.words);
  });
  std::erase_if(reads, [](const Claim& claim) { return claim.words == 0; });
}

void add_claim(Bucket& bucket, const sim::Access& access, const Flight& flight, std::uint32_t words,
               unsigned lane) {
  std::vector<Claim>& claims = access.op.kind == sim::Op::load ? bucket.reads : bucket.writes;
  if (!claims.empty() && claims.back().flight == &flight && claims.back().lane == lane) {
    claims.back().words |= words;
    return;
  }
  if (claims.size() >= reads_before_tidying && claims.size() == claims.capacity())
    drop_repeated_reads(claims);
  claims.push_back({access.async->work, &flight, words, lane});
}

}  // namespace

bool knows_phase_ended(const sim::Phased& object, std::int64_t phase, const Thread& thread) {
  return knows_phase(object, phase, thread) != Known::not_yet;
}

void Flights::on_launch(const sim::Launch& launch) {
  static std::uint64_t launches = 0;  // Of all such observers, since a region outlives one.
  launch_ = ++launches;
  has_work_ = std::ranges::any_of(launch.program->ops,
                                  [](const sim::Op& op) { return op.is(sim::Op::asynchronous); });
}

void Flights::on_block_start(const sim::Block& block) {
  if (!has_work_) return;
  for (const sim::Region& region : block.shared()) {
    std::vector<Bucket>& buckets = region.shadow.get<SharedClaims>().buckets;
    buckets.resize(region.size / bucket_bytes + 2);
    for (Bucket& bucket : buckets) {
      bucket.writes.clear();
      bucket.reads.clear();
    }
  }
  for (const sim::Warp& warp : block.warps()) warp.shadow.get<GroupWaits>() = {};
}

// A card waits for cp.async and wgmma before it gives the memory to another block, but not for the
// copy engine.
void Flights::on_block_end(const sim::Block& block) {
  if (!has_work_) return;
  const auto check = [&](const Claim& claim, const sim::Region& region, const char* use) {
    const AsyncWork& work = *claim.work;
    if (work.kind != AsyncWork::bulk_copy || !claim.flight->endings.empty() ||
        claim.flight->reported || !diagnostics_.first(work.op, this, -1))
      return;
    diagnostics_.add(
        {.id = Id::exit_during_copy,
         .advice = work.barrier ? Advice::wait_before_exit : Advice::usual,
         .arguments = {{"block", block_name(block.launch(), block.index())}, {"use", use}},
         .sites = {site_of(*work.warp, *work.op)},
         .element = protocol::Element{region.name}});
  };
  for (const sim::Region& region : block.shared()) {
    for (const Bucket& bucket : region.shadow.get<SharedClaims>().buckets) {
      for (const Claim& claim : bucket.writes) check(claim, region, "writing");
      for (const Claim& claim : bucket.reads) check(claim, region, "reading");
    }
  }
}

void Flights::report(const EarlyAccess& early) {
  early.work.shadow.get<Flight>().reported = true;
  if (diagnostics_.first(&early.access.op, early.work.op)) diagnostics_.add(explain(early));
}

void Flights::check_shared(const sim::Access& access) {
  std::vector<Bucket>& buckets = access.region.shadow.get<SharedClaims>().buckets;
  const bool writes = access.op.kind != sim::Op::load;
  const Flight* own = access.async ? &access.async->work->shadow.get<Flight>() : nullptr;
  Thread thread = Thread::of(access.warp, 0);
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t offset = access.offsets[lane] + access.region.base % bucket_bytes;
    Bucket& bucket = buckets[offset / bucket_bytes];
    const std::uint32_t words = words_of(offset, access.op.bytes());
    thread.lane = access.thread_lane(lane);
    const auto check = [&](std::vector<Claim>& claims, bool work_writes) {
      bool has_spent = false;
      for (Claim& claim : claims) {
        if (!(claim.words & words) || (claim.flight == own && claim.lane == thread.lane) ||
            (work_writes && both_reduce(access, *claim.work)))
          continue;
        const std::tuple asker(&access.warp, thread.lane, work_writes);
        const Known known = claim.flight->known_to == asker ? Known::to_thread
                                                            : knows_end(claim, work_writes, thread);
        // Threads may copy the same bytes to one place, as they may store the same value.
        if (known == Known::not_yet && claim.flight != own)
          report({access, lane, *claim.work, claim.lane, work_writes});
        if (known == Known::to_thread && claim.work->kind != AsyncWork::copy)
          claim.flight->known_to = asker;
        // What races with the work from now on races with this write too.
        if (known == Known::to_block) claim.words = 0;
        if (access.op.kind == sim::Op::store && access.op.bytes() >= 4 && known != Known::not_yet)
          claim.words &= ~words;
        has_spent |= claim.words == 0;
      }
      if (has_spent) std::erase_if(claims, [](const Claim& claim) { return claim.words == 0; });
    };
    check(bucket.writes, true);
    if (writes) check(bucket.reads, false);
    if (own) add_claim(bucket, access, *own, words, thread.lane);
  }
}

void Flights::check_global(const sim::Access& access) {
  auto& claims = access.region.shadow.get<GlobalClaims>();
  if (claims.launch != launch_) claims = {launch_, {}, {}};
  const bool writes = access.op.kind != sim::Op::load;
  if (!access.async && claims.writes.empty() && (!writes || claims.reads.empty())) return;

  GlobalClaims::Pieces own{access.async ? access.async->work : nullptr,
                           access.lanes,
                           access.offsets,
                           access.op.bytes(),
                           SIZE_MAX,
                           0};
  for (const unsigned lane : sim::each(access.lanes)) {
    own.first = std::min(own.first, access.offsets[lane]);
    own.last = std::max(own.last, access.offsets[lane] + own.bytes);
  }
  const auto check = [&](std::vector<GlobalClaims::Pieces>& others, bool work_writes) {
    std::erase_if(others,
                  [](const GlobalClaims::Pieces& other) { return other.work->unfinished == 0; });
    for (const GlobalClaims::Pieces& other : others) {
      const AsyncWork& work = *other.work;
      if (other.last <= own.first || own.last <= other.first || other.work == own.work ||
          both_reduce(access, work))
        continue;
      for (const unsigned piece : sim::each(other.lanes)) {
        const unsigned issuer =
            work.kind == AsyncWork::copy ? piece : sim::first_lane(work.unfinished);
        if (!sim::has(work.unfinished, issuer)) continue;
        for (const unsigned lane : sim::each(access.lanes))
          if (access.offsets[lane] < other.offsets[piece] + other.bytes &&
              other.offsets[piece] < access.offsets[lane] + own.bytes)
            return report({access, lane, work, issuer, work_writes});
      }
    }
  };
  check(claims.writes, true);
  if (writes) check(claims.reads, false);
  if (!access.async) return;
  std::vector<GlobalClaims::Pieces>& alike = writes ? claims.writes : claims.reads;
  if (alike.size() == alike.capacity())
    std::erase_if(alike,
                  [](const GlobalClaims::Pieces& other) { return other.work->unfinished == 0; });
  alike.push_back(std::move(own));
}

void Flights::on_access(const sim::Access& access) {
  if (!has_work_) return mute();
  if (access.is_skipped()) return;
  if (access.async)
    access.async->work->shadow.get<Flight>().start = order_.record(access.warp, access.op, 0);
  if (access.region.kind == sim::Region::shared) check_shared(access);
  if (access.region.is_global()) check_global(access);
}

void Flights::on_signal(const sim::Signal& signal) {
  const sim::Warp& warp = signal.warp;
  if (signal.kind == sim::Signal::group_wait) {
    const std::size_t kind =
        signal.op.is(sim::Op::async_proxy) ? AsyncWork::bulk_copy : AsyncWork::copy;
    warp.shadow.get<GroupWaits>().by_kind[kind] = {&signal.op, order_.now(),
                                                   warp.async.copies[kind].committed()};
  }
  if (signal.kind == sim::Signal::arrival && signal.barrier &&
      signal.barrier->region->owner == &warp.block())
    signal.barrier->shadow.get<Witnesses>().by_warp[warp.index()].arrived_in = signal.phase;
  if (signal.kind != sim::Signal::wait || signal.object == &warp.block().cluster().barrier())
    return;
  auto& witnesses = signal.object->shadow.get<Witnesses>();
  Witnesses::Latest& latest = witnesses.by_warp[warp.index()];
  const Record record = order_.record(warp, signal.op, signal.lanes);
  const bool repeats = signal.phase == latest.phase && (signal.lanes & ~latest.record.lanes) == 0;
  latest = {&signal.op, record, signal.phase, latest.arrived_in, repeats || signal.phase < 0};
  if (latest.is_stale) return;
  witnesses.by_phase[signal.phase].push_back(record);
  if (witnesses.by_phase.size() > phases_kept)
    witnesses.forgotten = witnesses.by_phase.extract(witnesses.by_phase.begin()).key();
}

void Flights::on_completion(const sim::Completion& completion) {
  completion.work.shadow.get<Flight>().endings.push_back(
      {completion.lanes, completion.only_reads, completion.object, order_.now(), completion.phase});
}

}  // namespace lab::analyses
