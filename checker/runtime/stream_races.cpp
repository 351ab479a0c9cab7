#include "runtime/stream_races.hpp"

#include <algorithm>
#include <unordered_map>

#include "analyses/bitmap.hpp"
#include "analyses/describe.hpp"

namespace lab::runtime {

struct Footprint {
  Ticket work;
  sim::Op::Kind kind;
  bool is_narrow;  // Atomic only among the threads of one card.
  analyses::Bitmap bytes;
};

namespace {

using protocol::Id;
using sim::Op;

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t most_footprints = 32;  // Of a page, beyond those that queued work may meet.

struct Footprints {
  std::unordered_map<std::size_t, std::vector<Footprint>> by_page;
  Ticket allocation;
};

bool writes_to(const Copy& copy, const Span& span) {
  const End& to = copy.to;
  const std::size_t end = span.offset + span.bytes;
  if (span.region != to.region || end <= to.offset) return false;
  const std::size_t row = std::min((end - 1 - to.offset) / to.pitch, copy.shape.height - 1);
  return span.offset < to.offset + row * to.pitch + copy.shape.width;
}

bool is_narrow(const sim::Access* access) {
  return access && access->op.order != sim::Order::weak && access->op.scope != sim::Scope::system;
}

Id race_between(const Work& one, const Work& other) {
  if (one.graph && one.graph == other.graph) return Id::graph_race;
  if (one.thread != other.thread) return Id::host_thread_race;
  return one.device == other.device ? Id::stream_race : Id::device_race;
}

}  // namespace

Ticket& allocation_of(const sim::Region& region) {
  return region.shadow.get<Footprints>().allocation;
}

void StreamRaces::start(const Ticket& work) {
  work_ = work;
  signalled_.clear();
  heads_ = queue_.heads();
  recording_ =
      queue_.has_isolated_threads() ||
      std::ranges::any_of(heads_, [&](const Ticket& head) { return !head->follows(*work); });
  checking_ = recording_ || work->upload_in_flight || !covers(work->progress, recorded_);
  if (recording_) merge(recorded_, work->progress);
}

void StreamRaces::report(Id id, const Touch& touch, const Work& other, Op::Kind other_kind) {
  using analyses::verb;
  if (!diagnostics_.first(work_->place(), other.place())) return;
  const bool is_allocation = id == Id::use_before_allocation;
  if (is_allocation && other.graph) id = Id::graph_memory_too_early;
  const sim::Region& region = *touch.span.region;
  protocol::Diagnostic diagnostic{.id = id,
                                  .arguments = {{"work", analyses::capitalised(work_->name())},
                                                {"verb", verb(touch.kind)},
                                                {"other", other.name()},
                                                {"other_verb", verb(other_kind)},
                                                {"device", std::to_string(work_->device)},
                                                {"other_device", std::to_string(other.device)}},
                                  .sites = {{verb(touch.kind), {}, work_->queued_from}},
                                  .element = protocol::Element{region.name}};
  if (touch.kind == Op::atomic && other_kind == Op::atomic)
    diagnostic.advice = protocol::Advice::device_scope_atomics;
  else if (id == Id::graph_race && work_->captured && other.captured)
    diagnostic.advice = protocol::Advice::captured_race;
  else if (id == Id::stream_race && (work_->graph || other.graph))
    diagnostic.advice = protocol::Advice::graph_in_another_stream;
  else if (id == Id::stream_race &&
           (queue_.is_in_default_stream(*work_) || queue_.is_in_default_stream(other)))
    diagnostic.advice = protocol::Advice::non_blocking_stream;
  if (!is_allocation) {
    diagnostic.sites.push_back({verb(other_kind), {}, other.queued_from});
    if (const sim::Access* access = touch.access)
      diagnostic.sites.push_back(analyses::site_of(access->warp, access->op, "in the kernel"));
    if (touch.in_function) diagnostic.sites.push_back({"in the function", {}, *touch.in_function});
  }
  for (const Work* work : {static_cast<const Work*>(work_.get()), &other})
    if (work->graph && work_->graph != other.graph)
      diagnostic.sites.push_back({graph_launch_label, {}, work->graph->launched_at});
  analyses::add_origin(diagnostic, region);
  diagnostics_.add(diagnostic);
}

// Kernels of two cards do run side by side, so one may hand data to the other through a flag.
void StreamRaces::compare(const Touch& touch, const Footprint& other) {
  if (touch.kind == Op::atomic && other.kind == Op::atomic && !other.is_narrow &&
      !is_narrow(touch.access)) {
    if (touch.access->op.kind != Op::store) merge(signalled_, other.work->progress);
  } else if (!other.work->is_within(signalled_)) {
    report(race_between(*work_, *other.work), touch, *other.work, other.kind);
  }
}

void StreamRaces::touch(const Touch& touch) {
  auto& [pages, allocation] = touch.span.region->shadow.get<Footprints>();
  if (allocation && !work_->follows(*allocation))
    report(Id::use_before_allocation, touch, *allocation, Op::store);
  if (const Ticket& upload = work_->upload_in_flight;
      upload && writes_to(std::get<Copy>(upload->operation), touch.span))
    report(Id::upload_in_flight, touch, *upload, Op::store);

  const bool narrow = is_narrow(touch.access);
  const std::size_t end = touch.span.offset + touch.span.bytes;
  for (std::size_t offset = touch.span.offset; offset < end;
       offset += page_bytes - offset % page_bytes) {
    if (!recording_ && !pages.contains(offset / page_bytes)) continue;
    const std::size_t first = offset % page_bytes;
    const std::size_t last = std::min(page_bytes, first + (end - offset));
    std::vector<Footprint>& page = pages[offset / page_bytes];
    Footprint* own = nullptr;
    for (Footprint& other : page) {
      if (other.work == work_ && other.kind == touch.kind && other.is_narrow == narrow)
        own = &other;
      const bool commutes = other.kind == touch.kind &&
                            (touch.kind == Op::load ||
                             (touch.kind == Op::atomic && other.work->device == work_->device));
      if (!commutes && !work_->follows(*other.work) && other.bytes.intersects(first, last))
        compare(touch, other);
    }
    if (!recording_) continue;
    if (!own) {
      std::size_t excess = page.size() - std::min(page.size(), most_footprints);
      std::erase_if(page, [&](const Footprint& old) {
        const auto follows = [&](const Ticket& head) { return head->follows(*old.work); };
        if (old.work == work_ || !std::ranges::all_of(heads_, follows)) return false;
        if (excess == 0) return queue_.is_known_to_isolated_threads(*old.work);
        --excess;
        return true;
      });
      own = &page.emplace_back(Footprint{work_, touch.kind, narrow, {}});
    }
    own->bytes.insert(first, last);
  }
}

void StreamRaces::on_access(const sim::Access& access) {
  if (!checking_) return mute();
  if (access.region.kind > sim::Region::constant || access.op.space == ptx::Space::param) return;
  // Atomic and volatile accesses are meant to meet others.
  const Op::Kind kind = access.op.order == sim::Order::weak ? access.op.kind : Op::atomic;
  access.each_run([&](std::size_t offset, std::size_t bytes) {
    touch({{&access.region, offset, bytes}, kind, &access});
  });
}

void StreamRaces::on_host_function(const Span& span, bool writes, const sim::HostStack& where) {
  if (checking_) touch({span, writes ? Op::store : Op::load, nullptr, &where});
}

void StreamRaces::on_transfer(const sim::Transfer& transfer) {
  if (!checking_) return;
  if (transfer.from) touch({{transfer.from, transfer.from_offset, transfer.bytes}, Op::load});
  if (transfer.to) touch({{transfer.to, transfer.to_offset, transfer.bytes}, Op::store});
}

}  // namespace lab::runtime
