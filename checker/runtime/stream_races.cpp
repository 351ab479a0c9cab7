#include "runtime/stream_races.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analyses/bitmap.hpp"
#include "analyses/describe.hpp"

namespace lab::runtime {
namespace {

using sim::Op;

constexpr std::size_t page_bytes = 4096;

struct Footprint {
  Ticket work;
  Op::Kind kind;
  analyses::Bitmap bytes;
};

struct Footprints {
  std::unordered_map<std::size_t, std::vector<Footprint>> by_page;
  Ticket allocation;
};

analyses::Finding explain(const sim::Region& region, const Work& work, Op::Kind kind,
                          const Footprint& other, const sim::Access* access) {
  using analyses::verb;
  analyses::Finding finding{
      "stream-order",
      "two streams in no fixed order",
      fmt::format("{} {} {} while {} in another stream {} the same bytes.",
                  analyses::capitalised(work.name), verb(kind), analyses::region_name(region),
                  other.work->name, verb(other.kind)),
      "Streams do not wait for each other. Use one stream for both, or record an event after the "
      "first and cudaStreamWaitEvent before the second.",
      {{verb(kind), {}, work.queued_from}, {verb(other.kind), {}, other.work->queued_from}}};
  if (work.stream == 0 || other.work->stream == 0)
    finding.advice += " A non-blocking stream does not wait for the default stream either.";
  if (access) finding.sites.push_back(analyses::site_of(access->warp, access->op, "in the kernel"));
  analyses::add_origin(finding, region);
  return finding;
}

analyses::Finding too_early(const sim::Region& region, const Work& work, Op::Kind kind) {
  return {
      "stream-order",
      "a buffer that may not exist yet",
      fmt::format("{} {} {}, but does not wait for its cudaMallocAsync, in another stream.",
                  analyses::capitalised(work.name), analyses::verb(kind),
                  analyses::region_name(region)),
      "cudaMallocAsync returns the address at once, but the memory comes in the stream's own time. "
      "Use that stream, or record an event after the allocation and cudaStreamWaitEvent for it.",
      {{analyses::verb(kind), {}, work.queued_from}, {"allocated here", {}, region.allocated_at}}};
}

}  // namespace

Ticket& allocation_of(const sim::Region& region) {
  return region.shadow.get<Footprints>().allocation;
}

void StreamRaces::start(const Ticket& work) {
  work_ = work;
  heads_ = queue_.heads();
  recording_ =
      std::ranges::any_of(heads_, [&](const Ticket& head) { return !head->follows(*work); });
  if (recording_) rivals_until_ = queue_.pushed();
}

void StreamRaces::touch(const sim::Region& region, std::size_t offset, std::size_t bytes,
                        Op::Kind kind, const sim::Access* access) {
  auto& [pages, allocation] = region.shadow.get<Footprints>();
  if (allocation && !work_->follows(*allocation) &&
      findings_.first(work_->place(), allocation->place()))
    findings_.add(too_early(region, *work_, kind));
  const auto is_settled = [&](const Footprint& old) {
    return old.work != work_ && std::ranges::all_of(heads_, [&](const Ticket& head) {
             return head->follows(*old.work);
           });
  };
  for (const std::size_t end = offset + bytes; offset < end;
       offset += page_bytes - offset % page_bytes) {
    const std::size_t first = offset % page_bytes;
    const std::size_t last = std::min(page_bytes, first + (end - offset));
    std::vector<Footprint>& page = pages[offset / page_bytes];
    Footprint* own = nullptr;
    for (Footprint& other : page) {
      if (other.work == work_ && other.kind == kind) own = &other;
      if ((other.kind == kind && kind != Op::store) || work_->follows(*other.work) ||
          !other.bytes.intersects(first, last))
        continue;
      if (findings_.first(work_->place(), other.work->place()))
        findings_.add(explain(region, *work_, kind, other, access));
    }
    if (!recording_) continue;
    if (!own) {
      std::erase_if(page, is_settled);
      own = &page.emplace_back(Footprint{work_, kind, {}});
    }
    own->bytes.insert(first, last);
  }
}

void StreamRaces::on_access(const sim::Access& access) {
  if (work_->serial >= rivals_until_ || access.region.kind > sim::Region::constant ||
      access.op.space == ptx::Space::param)
    return;
  // Atomic and volatile accesses are meant to meet others.
  const Op::Kind kind = access.op.order == sim::Order::weak ? access.op.kind : Op::atomic;
  const std::size_t bytes = access.op.bytes() * (access.contiguous ? sim::warp_size : 1);
  for (const unsigned lane : sim::each(access.contiguous ? 1 : access.lanes))
    touch(access.region, access.offsets[lane], bytes, kind, &access);
}

void StreamRaces::on_transfer(const sim::Transfer& transfer) {
  if (work_->serial >= rivals_until_) return;
  if (transfer.from) touch(*transfer.from, transfer.from_offset, transfer.bytes, Op::load, nullptr);
  if (transfer.to) touch(*transfer.to, transfer.to_offset, transfer.bytes, Op::store, nullptr);
}

}  // namespace lab::runtime
