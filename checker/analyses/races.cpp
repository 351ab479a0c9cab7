#include "analyses/races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyses/describe.hpp"

namespace lab::analyses {
namespace {

using sim::Access;
using sim::Op;
using sim::Order;

// Whether an access is meant to meet others of its kind. `volatile` is not, with two exceptions: it
// may watch what an atomic changes, and CUB uses it knowingly.
bool is_atomic(const Op& op, const sim::Program& program) {
  if (op.order == Order::volatile_ && op.kind == Op::store)
    return program.sources[op.source].in_library;
  return op.order != Order::plain || op.seeds_compare;
}

// In a -G build atomicCAS is a function, and which load gave it its first guess cannot be seen.
bool may_seed(const Op& load, const Op& swap) {
  return load.kind == Op::load && swap.compares && swap.routine != 0 &&
         swap.routine != load.routine;
}

// Keeps two different threads if there are any, so that a writer cannot be the only one known.
void remember(Cell& cell, const Record& record, Time settled) {
  const Record& first = cell.others[0];
  const bool replaces =
      first.time < settled || (first.block == record.block && first.thread == record.thread);
  cell.others[replaces ? 0 : 1] = record;
}

bool stores_the_same(const Record& earlier, const Access& access, unsigned lane) {
  const auto value_of = [&](std::size_t which) {
    return access.stored + which * access.op.bytes();
  };
  // An earlier lane of this very store has not reached memory yet.
  const unsigned other = earlier.thread % sim::warp_size;
  const bool same_store =
      earlier.block == access.warp.block().index() && earlier.thread == access.warp.thread(other) &&
      other < lane && earlier.pc == access.warp.pc(access.op) && sim::has(access.lanes, other) &&
      access.offsets[other] == access.offsets[lane];
  const std::byte* old = same_store ? value_of(other) : access.region.data + access.offsets[lane];
  return std::memcmp(old, value_of(lane), access.op.bytes()) == 0;
}

void overwrite(Cell& cell, const Record& record) {
  cell.write = record;
  cell.others[0].time = cell.others[1].time = 0;
}

void make_cells(Page& page, std::size_t region_bytes) {
  page.cells.resize((std::min(Page::bytes, region_bytes) + 3) / 4);
  for (const Page::WarpAccess& listed : std::exchange(page.list, {})) {
    for (std::size_t at = listed.offset; at < listed.end(); at += 4) {
      Record record = listed.first_lane;
      record.thread += (at - listed.offset) / listed.bytes_each;
      if (listed.writes)
        overwrite(page.cells[at / 4], record);
      else
        remember(page.cells[at / 4], record, page.launch);
    }
  }
}

// Whether two threads meet at some word, one of them to write.
bool may_race(const Page::WarpAccess& a, const Page::WarpAccess& b) {
  const bool same_owners = a.offset == b.offset && a.bytes_each == b.bytes_each &&
                           a.first_lane.block == b.first_lane.block &&
                           a.first_lane.thread == b.first_lane.thread;
  return (a.writes || b.writes) && a.offset < b.end() && b.offset < a.end() && !same_owners;
}

// The usual case, kept short: since the last barrier, no other thread has been at the cell.
bool visit_alone(Cell& cell, const Record& record, Time settled, bool writes) {
  const auto is_rival = [&](const Record& other) {
    return other.time >= settled && (other.thread != record.thread || other.block != record.block);
  };
  if (is_rival(cell.write) || is_rival(cell.others[0]) || cell.others[1].time >= settled)
    return false;
  if (writes)
    overwrite(cell, record);
  else
    cell.others[0] = record;
  return true;
}

// The next most usual: this block alone has been there, only to load or only with atomics.
bool visit_together(Cell& cell, const Record& record, Time settled, const Op* ops) {
  const auto is_rival = [&](const Record& other) {
    return other.time >= settled &&
           (other.block != record.block || ops[other.pc].kind != ops[record.pc].kind);
  };
  if (cell.write.time >= settled || is_rival(cell.others[0]) || is_rival(cell.others[1]))
    return false;
  remember(cell, record, settled);
  return true;
}

std::string advice_across_blocks(const Op& one, const Op& other) {
  const std::string start =
      "Blocks run in any order, and __syncthreads() does not reach across them. ";
  const auto either = [&](Op::Kind kind) { return one.kind == kind || other.kind == kind; };
  if (one.kind == Op::atomic && other.kind == Op::atomic)
    return "An atomic whose name ends in _block, or whose scope is the block, is atomic only "
           "within its block. Use the plain one.";
  if (either(Op::atomic) && either(Op::store))
    return start +
           "No block can set the starting value for the others: set it before the launch, with "
           "cudaMemset or an earlier kernel.";
  if (std::min(one.order, other.order) < Order::relaxed &&
      std::max(one.order, other.order) >= Order::relaxed && !either(Op::atomic))
    return "One of the two is atomic and the other is not. The compiler may delay, split or drop a "
           "plain access, so every access to a place that blocks share must be atomic, the writes "
           "as well as the reads.";
  if (either(Op::load))
    return start +
           "Read from one buffer and write to another, or read in a later launch; to add to one "
           "place, use an atomic. "
           "A block that hands data on through a flag or a counter needs a __threadfence() between "
           "the two writes.";
  return start + "Give each block a place of its own, or add with an atomic.";
}

// The load and the store of a statement such as count[i] += 1.
bool are_one_update(const Op& one, const Op& other) {
  return one.kind != other.kind && one.kind != Op::atomic && other.kind != Op::atomic &&
         one.order == Order::plain && one.in[0] == other.in[0] && one.offset == other.offset;
}

// Unrolling and inlining make many copies of one such statement, and any two may meet.
bool is_part_of_update(const Op& op, const sim::Program& program) {
  return std::ranges::any_of(program.ops, [&](const Op& other) {
    return other.source == op.source && other.routine == op.routine &&
           (other.kind == Op::load || other.kind == Op::store) && are_one_update(op, other);
  });
}

std::string advice_for(const Record& earlier, const Access& access, const Op& other,
                       bool lacks_only_acquire) {
  if (lacks_only_acquire)
    return "The reader saw the writer's flag, but with memory_order_relaxed, which promises "
           "nothing "
           "about other memory: this read may still get the old value. Load the flag with "
           "memory_order_acquire, or put a __threadfence() after that load.";
  if (earlier.block != access.warp.block().index()) return advice_across_blocks(other, access.op);
  if (&other == &access.op)
    return "Several threads write different values to one place. Let one thread write it, give "
           "each its own element, or use an atomic.";
  const sim::Program& program = access.warp.program();
  if (are_one_update(other, access.op) ||
      (is_part_of_update(other, program) && is_part_of_update(access.op, program)))
    return "This reads a place and then writes it, and another thread can come in between. If "
           "several threads are meant to add to one place, use atomicAdd. If they do so in "
           "different steps, put a __syncthreads() between the steps.";
  if (earlier.thread / sim::warp_size != access.warp.index())
    return "No barrier lies between the two, so either may come first. Put a __syncthreads() "
           "between the step that writes and the step that reads.";
  if (access.op.order == Order::volatile_ || other.order == Order::volatile_)
    return "The lanes of a warp need not run in step, and `volatile` does not make them, even "
           "though this often gives the right result. Use __shfl_down_sync(), or put a "
           "__syncwarp() between every read and the next write, and between every write and the "
           "next read.";
  return "Nothing orders the two: even the lanes of one warp need not run in step. Put a "
         "__syncthreads() between them, or a __syncwarp() if only one warp takes part.";
}

}  // namespace

void Races::ignore(const sim::Region& region) { region.shadow.get<History>().ignored = true; }

// The rule. `earlier` and the access overlap, and one of them writes.
bool Races::races(const Record& earlier, const Access& access, unsigned lane) const {
  const sim::Program& program = access.warp.program();
  const Op& other = program.ops[earlier.pc];
  const bool same_block = earlier.block == access.warp.block().index();
  // Thrust works in place between blocks, on promises of the hardware that CUDA's rules lack.
  if (!same_block && program.sources[other.source].in_library &&
      program.sources[access.op.source].in_library)
    return false;
  if (may_seed(other, access.op) || may_seed(access.op, other)) return false;
  if (is_atomic(other, program)) {
    const bool in_scope =
        same_block || std::min(other.scope, access.op.scope) == sim::Scope::device;
    if (in_scope && is_atomic(access.op, program)) return false;
    if (ordering_.has_seen(earlier.stamp(), access, lane)) return false;
  }
  // A thread that wrote the same value itself reads that value, whoever wrote last.
  if (earlier.shared_value && access.op.kind == Op::load && same_block &&
      earlier.thread / sim::warp_size == access.warp.index())
    return false;
  // Only a plain load can be served from a stale cache.
  const bool must_acquire = access.op.kind == Op::load && access.op.order == Order::plain;
  return !ordering_.ordered(earlier.stamp(), other.kind == Op::load, access.warp, lane,
                            must_acquire);
}

void Races::visit(const Access& access, unsigned lane, std::size_t offset, Cell& cell,
                  Record record, Time settled) {
  const Op& op = access.op;
  const auto conflicts = [&](const Record& earlier) {
    const bool mine = earlier.thread == record.thread && earlier.block == record.block;
    return earlier.time >= settled && !mine && races(earlier, access, lane);
  };
  if (conflicts(cell.write)) {
    record.shared_value = op.kind == Op::store && stores_the_same(cell.write, access, lane);
    if (!record.shared_value) report(cell.write, access, lane, offset);
  }
  for (const Record& other : cell.others) {
    if (other.time < settled || record.shared_value) continue;
    if (op.kind == Op::load && access.warp.program().ops[other.pc].kind == Op::load) continue;
    if (conflicts(other)) report(other, access, lane, offset);
  }
  if (op.kind != Op::store) {
    remember(cell, record, settled);
    return;
  }
  if (record.shared_value || op.order != Order::plain)
    cell.write = record;
  else
    overwrite(cell, record);
}

bool Races::list(const Access& access, History& history, const Record& record) const {
  const std::size_t bytes = access.op.bytes();
  if (access.op.order != Order::plain || !access.contiguous || bytes < 4 ||
      !access.region.is_global())
    return false;
  const Page::WarpAccess own{record, std::uint16_t(access.offsets[0] % Page::bytes),
                             std::uint8_t(bytes), access.op.kind == Op::store};
  if (own.end() > Page::bytes) return false;
  Page& page = history.page(access.offsets[0], ordering_.launch_start());
  if (!page.cells.empty() || page.list.size() == Page::longest_list) return false;
  page.written |= own.writes;
  if (page.written && std::ranges::any_of(page.list, [&](const Page::WarpAccess& other) {
        return may_race(own, other);
      }))
    return false;
  page.list.push_back(own);
  return true;
}

void Races::on_access(const Access& access) {
  if (access.is_skipped()) return;
  const sim::Region& region = access.region;
  if (region.kind == sim::Region::local || region.kind == sim::Region::constant) return;
  const sim::Warp& warp = access.warp;
  auto& history = region.shadow.get<History>();
  if (history.ignored) return;
  const Record first{ordering_.now(), std::uint32_t(warp.block().index()), warp.pc(access.op),
                     std::uint16_t(warp.thread(0))};
  // Anything before this time is ordered, without a closer look.
  const Time settled =
      region.is_global() ? ordering_.launch_start() : Ordering::last_barrier(warp.block());
  const std::size_t bytes = access.op.bytes();

  if (!list(access, history, first)) {
    const bool is_plain = access.op.order == Order::plain;
    const bool writes = access.op.kind == Op::store;
    const Op* ops = warp.program().ops.data();
    Page* page = nullptr;
    std::size_t page_index = 0;
    for (const unsigned lane : sim::each(access.lanes)) {
      const std::size_t start = access.offsets[lane];
      if (!page || start / Page::bytes != page_index) {
        page_index = start / Page::bytes;
        page = &history.page(start, ordering_.launch_start());
        if (page->cells.empty()) make_cells(*page, region.size);
        if (bytes < 4 && page->cell_bits != 0) page->split_into_bytes();
      }
      const Record record{first.time, first.block, first.pc, std::uint16_t(first.thread + lane)};
      for (std::size_t at = start; at < start + bytes; at += std::size_t{1} << page->cell_bits) {
        Cell& cell = page->cells[(at % Page::bytes) >> page->cell_bits];
        if (!writes && visit_together(cell, record, settled, ops)) continue;
        if (!is_plain || !visit_alone(cell, record, settled, writes))
          visit(access, lane, at, cell, record, settled);
      }
    }
  }
  if (access.op.order != Order::plain && is_atomic(access.op, warp.program()))
    ordering_.synchronise(access);
}

void Races::report(const Record& earlier, const Access& access, unsigned lane, std::size_t offset) {
  const sim::Warp& warp = access.warp;
  const Op& other = warp.program().ops[earlier.pc];
  if (!findings_.first(std::min(&other, &access.op), std::max(&other, &access.op))) return;
  const std::string element =
      element_name(access.region, std::int64_t(offset - offset % access.op.type.size), access.op);
  std::string rival = thread_name(warp.launch(), earlier.thread);
  if (earlier.block != warp.block().index())
    rival += " of " + block_name(warp.launch(), earlier.block);
  const bool lacks_only_acquire =
      ordering_.ordered(earlier.stamp(), other.kind == Op::load, warp, lane, false);
  Finding finding{
      "race",
      "race on " + memory_name(access.region),
      fmt::format("{} {} {} while {} {} it.", subject(warp, lane), verb(access.op.kind), element,
                  rival, verb(other.kind)),
      advice_for(earlier, access, other, lacks_only_acquire),
      {site_of(warp, access.op, verb(access.op.kind)), site_of(warp, other, verb(other.kind))}};
  finding.clash = {&access.region,
                   offset,
                   access.op.type.size,
                   {{{warp.block().index(), warp.thread(lane)}, {earlier.block, earlier.thread}}}};
  add_origin(finding, access.region);
  findings_.add(finding);
}

}  // namespace lab::analyses
