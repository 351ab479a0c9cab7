#include "analyses/races/detector.hpp"

#include "analyses/races/written_pointers.hpp"

#include <algorithm>
#include <utility>

namespace lab::analyses {
namespace {

using sim::Access;
using sim::Op;

// Of one class, for one place. A large buffer that every block reads would fill the memory.
constexpr std::size_t most_records = 32;
constexpr std::size_t most_records_if_large = 3;
constexpr std::size_t large_bytes = 64 << 10;

bool stores_the_same(const Record& earlier, const Record& own, const Access& access,
                     unsigned lane) {
  const auto value_of = [&](std::size_t which) {
    return access.stored + which * access.op.bytes();
  };
  // An earlier lane of this very store has not reached memory yet.
  const std::byte* old = access.region.data + access.offsets[lane];
  if (earlier.same_warp(own) && earlier.pc == own.pc)
    for (const unsigned other : sim::each(earlier.lanes & access.lanes & (sim::bit(lane) - 1)))
      if (access.offsets[other] == access.offsets[lane]) {
        old = value_of(other);
        break;
      }
  return std::memcmp(old, value_of(lane), access.op.bytes()) == 0;
}

}  // namespace

// The rule. A read-only load is by another proxy, so nothing orders it with a write.
bool RaceDetector::is_race(const Conflict& c) const {
  if (c.involves_read_only()) return true;
  const bool morally_strong = c.in_scope() && c.earlier.op.bytes() == c.later.op.bytes();
  if (morally_strong && (rule_ == model_alone || !is_volatile_data(c))) return false;
  return c.order.ordering != Ordering::by_the_model;
}

void RaceDetector::check(Visit& visit, Cell& cell) {
  const Access& access = visit.access;
  const Op* ops = access.warp.program().ops.data();
  const std::span<const Record> records = visit.page->records(cell);
  const auto repeats = [&](const Record& earlier) {
    return ops[earlier.pc].kind == Op::store && unsynced_lanes(earlier, visit.thread) != 0 &&
           stores_the_same(earlier, visit.record, access, visit.thread.lane);
  };
  visit.record.same_value = access.op.kind == Op::store && !access.async && rule_ != model_alone &&
                            std::ranges::any_of(records, repeats);
  for (const Record& earlier : records) {
    const Role& role = roles_->by_op[earlier.pc];
    const Op& op = ops[earlier.pc];
    if (!(role.class_bit & visit.role.rivals) ||
        (op.kind == Op::load && access.op.kind == Op::load))
      continue;
    const Conflict conflict{.record = earlier,
                            .access = access,
                            .thread = visit.thread,
                            .offset = visit.offset,
                            .earlier = {op, role},
                            .later = {access.op, visit.role},
                            .order = HappensBefore::order(earlier, visit.thread, access),
                            .history = records,
                            .same_value = visit.record.same_value != 0};
    if (!is_race(conflict)) continue;
    const Exemption* exemption = rule_ == model_alone ? nullptr : exemption_for(conflict);
    if (!exemption)
      report_race(conflict, diagnostics_);
    else if (exemption->note)
      report_note(*exemption->note, conflict, diagnostics_);
  }
}

// With nothing but barriers, no thread can follow two blocks, or two warps until their next
// barrier.
inline bool RaceDetector::span_warps(const Record& first, const Record& second,
                                     const Visit& visit) {
  return first.block != second.block ||
         (first.block == visit.record.block && first.warp != second.warp &&
          first.time >= visit.thread.block.synced);
}

// Whether whatever will race with this access is sure to race with one that is on record.
bool RaceDetector::is_covered(const Visit& visit, std::span<const Record> records) const {
  if (roles_->has_signals) return false;
  const Record* first = nullptr;
  for (const Record& record : records) {
    if (roles_->by_op[record.pc].class_bit != visit.role.class_bit) continue;
    if (first && span_warps(*first, record, visit)) return true;
    if (!first) first = &record;
  }
  return false;
}

void RaceDetector::remember(const Visit& visit, Cell& cell) const {
  constexpr std::size_t recent = 4;
  const std::span<Record> records = visit.page->records(cell);
  const Record& own = visit.record;
  const bool covered = is_covered(visit, records);
  if (covered && visit.access.op.kind != Op::store) return;
  const auto is_alike = [&](const Record& record) {
    return roles_->by_op[record.pc].class_bit == visit.role.class_bit;
  };

  // This access stands for those like it that it follows.
  const std::span<Record> tail = records.last(std::min(recent, records.size()));
  for (Record& record : tail)
    if (is_alike(record)) record.lanes = unsynced_lanes(record, visit.thread);
  const auto end = std::remove_if(tail.begin(), tail.end(),
                                  [](const Record& record) { return record.lanes == 0; });
  visit.page->keep_first(cell, cell.size - (tail.end() - end));
  cell.classes |= visit.role.class_bit;

  const std::span<Record> kept = visit.page->records(cell);
  if (!kept.empty() && kept.back().same_instruction(own)) {
    kept.back().lanes |= own.lanes;
    kept.back().same_value |= own.same_value;
    return;
  }
  if (cell.size == records.size() && (covered || cell.size >= visit.most_records)) {
    // The newest of its class gives way, unless that is also the oldest.
    const auto newest = std::find_if(kept.rbegin(), kept.rend(), is_alike);
    if (newest != kept.rend() && std::any_of(newest + 1, kept.rend(), is_alike)) {
      std::shift_left(newest.base() - 1, kept.end(), 1);
      visit.page->keep_first(cell, cell.size - 1);
    }
  }
  visit.page->add(cell, own);
}

void RaceDetector::visit_cell(Visit& visit, Cell& cell) {
  const Op& op = visit.access.op;
  const bool overwrites = op.kind == Op::store && !op.is_strong();
  const std::span<const Record> records = visit.page->records(cell);
  visit.record.same_value = false;
  if (!records.empty() && records.back().time >= visit.settled) {
    if (cell.classes & visit.role.rivals) check(visit, cell);
    // Whatever would race with what a weak store follows races with that store too.
    if (!overwrites || visit.record.same_value) return remember(visit, cell);
  }
  cell.start_over(visit.record, visit.role.class_bit);
}

// The usual cases, where there is nothing to check: the first access since the barrier, one by the
// same thread, another lane of the same load, or a load of what two warps have loaded already.
inline bool RaceDetector::visit_quickly(const Visit& visit, Cell& cell,
                                        const Record& record) const {
  if (cell.size > cell.own.size()) return false;
  const Record& first = cell.own[0];
  const Record& last = cell.own[cell.size / 2];
  if (cell.size == 0 || last.time < visit.settled ||
      (visit.overwrites && cell.size == 1 && first.same_warp(record) &&
       first.lanes == record.lanes)) {
    cell.start_over(record, visit.role.class_bit);
    return true;
  }
  if (cell.classes != visit.role.class_bit || (cell.classes & visit.role.rivals)) return false;
  if (cell.size == 1 && first.same_instruction(record)) {
    cell.own[0].lanes |= record.lanes;
    return true;
  }
  return !roles_->has_signals && span_warps(first, last, visit);
}

// Acquires, and returns the record with the time after that.
Record RaceDetector::visit_strongly(Visit& visit, Record record, Cell& first) {
  const Offer offer = visit.role.reads_back
                          ? happens_before_.read(visit.access, visit.thread, visit.role)
                          : Offer{};
  record.time = happens_before_.now();
  visit.record = record;
  if (!offer.empty() || (visit.role.observes && !visit.role.guesses))
    note_wait(visit, first, offer);
  return record;
}

void RaceDetector::note_wait(const Visit& visit, Cell& first, const Offer& offer) {
  const Access& access = visit.access;
  const std::span<const Record> records = visit.page->records(first);
  const auto seen = std::find_if(records.rbegin(), records.rend(), [&](const Record& record) {
    const Op& op = access.warp.program().ops[record.pc];
    return op.is_strong() && op.kind != Op::load &&
           (!record.same_warp(visit.record) || record.lanes != visit.record.lanes);
  });
  if (seen == records.rend()) return;
  const Wait wait{.read = &access.op, .waiter = visit.record, .write = *seen, .offer = offer};
  auto& block = access.warp.block().shadow.get<BlockWaits>();
  for (Waits* waits :
       {static_cast<Waits*>(&block), &block.by_thread[access.warp.thread(visit.thread.lane)]}) {
    waits->latest = wait;
    if (!offer.empty()) waits->latest_released = wait;
  }
}

void RaceDetector::make_cells(Page& page, const Access& access) const {
  page.cells.resize((std::min(Page::bytes, access.region.size) + 3) / 4);
  for (const Page::WarpAccess& listed : std::exchange(page.list, {})) {
    Record record = listed.record;
    for (std::size_t at = listed.offset; at < listed.end(); at += 4) {
      Cell& cell = page.cells[at / 4];
      record.lanes =
          sim::bit(sim::first_lane(listed.record.lanes) + (at - listed.offset) / listed.bytes_each);
      if (listed.writes) cell.classes = cell.size = 0;
      // The first and the last will do, where no signal can order only some.
      if (cell.size >= (roles_->has_signals && access.region.size <= large_bytes
                            ? most_records
                            : most_records_if_large))
        page.keep_first(cell, cell.size - 1);
      cell.classes |= roles_->by_op[record.pc].class_bit;
      page.add(cell, record);
    }
  }
}

Time RaceDetector::settled_for(const Access& access, const Thread& thread) const {
  if (access.region.is_global()) return 0;
  const sim::Block& block = access.warp.block();
  const auto& cluster = block.cluster().blocks();
  if (access.region.owner == &block && (cluster.size() == 1 || !access.warp.program().maps_blocks))
    return thread.block.synced;
  return cluster.front()->shadow.get<BlockOrder>().started;
}

// Asynchronous work must come after earlier accesses of shared memory. Flights checks later ones.
void RaceDetector::start_work(Visit& visit, History& history) {
  const Access& access = visit.access;
  for (const unsigned lane : sim::each(access.lanes)) {
    const std::size_t start = access.offsets[lane];
    Page& page = history.page(start, launch_);
    if (page.cells.empty()) continue;
    visit.page = &page;
    visit.thread.lane = access.thread_lane(lane);
    for (visit.offset = start; visit.offset < start + access.op.bytes();
         visit.offset += std::size_t{1} << page.cell_bits) {
      Cell& cell = page.cells[visit.offset % Page::bytes >> page.cell_bits];
      if ((cell.classes & visit.role.rivals) && page.records(cell).back().time >= visit.settled)
        check(visit, cell);
      if (access.op.kind == Op::store) cell.classes = cell.size = 0;
    }
  }
}

void RaceDetector::on_access(const Access& access) {
  const sim::Region& region = access.region;
  if (region.kind == sim::Region::local || region.kind == sim::Region::constant ||
      access.is_skipped())
    return;
  auto& history = region.shadow.get<History>();
  if (history.ignored || (region.is_global() && is_never_written(access, history))) return;
  const Op& op = access.op;
  if (op.is_strong() && !access.async && roles_->has_signals) happens_before_.tick();
  if (op.kind == Op::store && !op.is_strong()) happens_before_.overwrite(access);
  Record record = happens_before_.record(access.warp, op, access.lanes);
  if (region.is_global()) record.lanes &= ~list(access, history, record);
  if (record.lanes != 0 && (region.is_global() || !defer(access, history, record)))
    visit_lanes(access, history, record);
}

void RaceDetector::visit_lanes(const Access& access, History& history, const Record& record) {
  const sim::Region& region = access.region;
  const Op& op = access.op;
  const sim::Warp& warp = access.warp;
  const bool signals = op.is_strong() && !access.async && roles_->has_signals;
  const Thread first = Thread::of(warp, 0);
  Visit visit{.access = access,
              .role = roles_->by_op[record.pc],
              .thread = first,
              .record = record,
              .settled = settled_for(access, first),
              .overwrites = op.kind == Op::store && !op.is_strong() &&
                            !(roles_->has_read_only && region.is_global()),
              .most_records = region.size > large_bytes && region.is_global()
                                  ? most_records_if_large
                                  : most_records};
  if (access.async && !region.is_global()) return start_work(visit, history);
  const std::size_t bytes = op.bytes();
  for (const unsigned lane : sim::each(record.lanes)) {
    const std::size_t start = access.offsets[lane];
    if (!visit.page || start / Page::bytes != visit.offset / Page::bytes) {
      visit.page = &history.page(start, launch_);
      if (visit.page->cells.empty()) make_cells(*visit.page, access);
      if (bytes < 4 && visit.page->cell_bits != 0) visit.page->split_into_bytes();
    }
    const unsigned cell_bits = visit.page->cell_bits;
    Cell* cell = &visit.page->cells[(start % Page::bytes) >> cell_bits];
    Record own = record;
    visit.thread.lane = access.thread_lane(lane);
    own.lanes = sim::bit(visit.thread.lane);
    if (signals) own = visit_strongly(visit, own, *cell);
    for (std::size_t at = start; at < start + bytes; at += std::size_t{1} << cell_bits, ++cell) {
      visit.offset = at;
      if (visit_quickly(visit, *cell, own)) continue;
      visit.record = own;
      visit_cell(visit, *cell);
    }
    if (signals && op.kind != Op::load) happens_before_.write(access, visit.thread, *roles_);
  }
}

void RaceDetector::ignore(const sim::Region& region) {
  region.shadow.get<History>().ignored = true;
}

void RaceDetector::on_launch(const sim::Launch& launch) {
  static std::uint64_t launches = 0;  // Of all detectors, since a region's history outlives one.
  launch_ = ++launches;
  roles_ = &Roles::of(*launch.program);
  written_pointers_ = written_pointers(launch);
  happens_before_.start_launch();
}

void RaceDetector::on_block_start(const sim::Block& block) {
  happens_before_.start_block(block);
  if (!roles_->has_signals) return;
  block.shadow.get<BlockWaits>() = {};
  block.shadow.get<NamedBarrierUse>() = {};
}

void RaceDetector::on_synchronization(const sim::Synchronization& event) {
  // Which reads stand for others is decided by what has been synchronised until then.
  if (event.object == sim::Synchronization::warp &&
      event.participants[0] != event.only_warp().alive())
    for (const sim::Region& region : event.block.shared())
      enter_deferred(region, region.shadow.get<History>());
  happens_before_.synchronize(event);
  if (event.object == sim::Synchronization::barrier && !event.whole_block) {
    auto& use = event.block.shadow.get<NamedBarrierUse>();
    for (std::size_t i = 0; i < event.participants.size(); ++i)
      if (event.participants[i] != 0)
        (event.is_arrival() ? use.arrived : use.waited)[event.first_warp + i] |= 1U << event.number;
  }
  if (event.object != sim::Synchronization::fence || !sim::acquires(event.order)) return;
  auto& fenced_at = event.block.shadow.get<BlockWaits>().fenced_at;
  fenced_at[0] = fenced_at[event.scope != sim::Scope::block] = happens_before_.now();
}

}  // namespace lab::analyses
