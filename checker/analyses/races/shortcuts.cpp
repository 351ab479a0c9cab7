// How the race detector keeps most accesses out of its cells.
#include <algorithm>

#include "analyses/races/detector.hpp"

namespace lab::analyses {
namespace {

using sim::Access;
using sim::Op;

constexpr unsigned parts = 64;

bool need_cells(const Page::WarpAccess& a, const Page::WarpAccess& b) {
  const bool same_owners = a.offset == b.offset && a.bytes_each == b.bytes_each &&
                           a.record.same_warp(b.record) &&
                           sim::first_lane(a.record.lanes) == sim::first_lane(b.record.lanes) &&
                           !a.read_only && !b.read_only;
  return (a.writes || b.writes) && a.offset < b.end() && b.offset < a.end() && !same_owners;
}

// A bit for each part, of so many bits, from that of the first byte to that of the last.
std::uint64_t parts_between(std::size_t first, std::size_t last, int part_bits) {
  return (~std::uint64_t{0} << (first >> part_bits)) &
         (~std::uint64_t{0} >> (parts - 1 - (last >> part_bits)));
}

std::uint64_t parts_of(const Access& access) {
  const sim::Pattern* pattern = access.pattern;
  if (!pattern) return ~std::uint64_t{0};
  const std::size_t start = access.first_offset();
  return parts_between(start + pattern->lowest, start + pattern->highest + access.op.bytes() - 1,
                       int(std::bit_width((access.region.size - 1) / parts)));
}

}  // namespace

// Plain reads of a buffer that no store of the kernel can reach race with nothing.
bool RaceDetector::is_never_written(const Access& access, History& history) const {
  const sim::Region& region = access.region;
  if (history.judged_in != launch_) {
    history.judged_in = launch_;
    const std::size_t slack = region.size + (1 << 20);  // A pointer may start outside its buffer.
    history.may_be_written =
        !written_pointers_ || std::ranges::any_of(*written_pointers_, [&](sim::Address pointer) {
          return pointer - region.base + slack < region.size + 2 * slack;
        });
  }
  history.may_be_written |= access.op.kind != Op::load || access.op.is_strong();
  return !history.may_be_written;
}

bool RaceDetector::defer(const Access& access, History& history, const Record& record) {
  if (roles_->has_signals || access.warp.launch().cluster.volume() != 1) return false;
  DeferredReads& deferred = history.deferred;
  const Time synced = access.warp.block().shadow.get<BlockOrder>().synced;
  if (std::exchange(deferred.since, synced) != synced || deferred.launch != launch_) {
    deferred.launch = launch_;
    deferred.parts_read = deferred.parts_written = 0;
    deferred.reads.clear();
  }
  const std::uint64_t own = parts_of(access);
  if (access.op.kind != Op::load) {
    if (deferred.parts_read & own) enter_deferred(access.region, history);
    deferred.parts_written |= access.async ? 0 : own;
    return false;
  }
  if ((deferred.parts_written & own) || access.op.is_strong() || access.async) return false;
  if (deferred.reads.size() == DeferredReads::most) enter_deferred(access.region, history);
  deferred.parts_read |= own;
  DeferredReads::Read& read = deferred.reads.emplace_back();
  read.record = record;
  std::ranges::copy(access.offsets, read.offsets.begin());
  return true;
}

void RaceDetector::enter_deferred(const sim::Region& region, History& history) {
  DeferredReads& deferred = history.deferred;
  const sim::Block& block = *region.owner;
  if (deferred.launch != launch_ || deferred.since != block.shadow.get<BlockOrder>().synced) return;
  for (const DeferredReads::Read& read : deferred.reads) {
    const sim::Warp& warp = block.warps()[read.record.warp];
    sim::Lanes offsets;
    std::ranges::copy(read.offsets, offsets.begin());
    visit_lanes({warp, warp.program().ops[read.record.pc], region, read.record.lanes, offsets,
                 false, nullptr},
                history, read.record);
  }
  deferred.reads.clear();
  deferred.parts_read = 0;
}

bool RaceDetector::list_run(History& history, std::size_t offset, Page::WarpAccess own) const {
  own.offset = std::uint16_t(offset % Page::bytes);
  Page& page = history.page(offset, launch_);
  if (!page.cells.empty() || page.list.size() == Page::longest_list) return false;
  const std::uint64_t touched =
      parts_between(own.offset, own.end() - 1, std::countr_zero(Page::bytes / parts));
  page.written |= own.writes;
  if (page.written && (page.listed_parts & touched) &&
      std::ranges::any_of(page.list,
                          [&](const Page::WarpAccess& other) { return need_cells(own, other); }))
    return false;
  page.listed_parts |= touched;
  page.list.reserve(sim::warp_size);
  page.list.push_back(own);
  return true;
}

// Returns the lanes that it has listed.
sim::Mask RaceDetector::list(const Access& access, History& history, const Record& record) const {
  const Op& op = access.op;
  if (op.is_strong() || !access.pattern || !access.pattern->one_to_one || op.bytes() < 4) return 0;
  sim::Mask listed = 0;
  for (const sim::Pattern::Run& run : access.pattern->runs()) {
    unsigned lane = run.first_lane;
    for (unsigned left = run.bytes / op.bytes(); left != 0;) {
      const std::size_t offset = access.offsets[lane];
      const auto count =
          unsigned(std::min<std::size_t>(left, (Page::bytes - offset % Page::bytes) / op.bytes()));
      if (count == 0) break;
      Page::WarpAccess own{record,
                           0,
                           std::uint8_t(op.bytes()),
                           std::uint8_t(count),
                           op.kind == Op::store,
                           op.is(Op::read_only)};
      own.record.lanes = sim::all_lanes >> (sim::warp_size - count) << lane;
      if (list_run(history, offset, own)) listed |= own.record.lanes;
      lane += count;
      left -= count;
    }
  }
  return listed;
}

}  // namespace lab::analyses
