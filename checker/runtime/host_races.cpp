#include "runtime/host_races.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "analyses/describe.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/placement.hpp"

namespace lab::runtime {
namespace {

using sim::Op;
using sim::Region;

constexpr std::size_t largest_struct = 4096;  // A larger buffer is taken to hold no pointers.
constexpr int readable_and_writable = PROT_READ | PROT_WRITE;

// Registered memory may share its first and last pages with anything, so those stay open.
bool protect(const Span& span, int access) {
  const Region& region = *span.region;
  if (region.freed) return false;
  const auto page = std::size_t(getpagesize());
  const auto start = reinterpret_cast<std::uintptr_t>(region.data);
  std::uintptr_t first = (start + span.offset) / page * page;
  std::uintptr_t end = start + span.offset + span.bytes;
  if (is_borrowed(region)) {
    first = std::max(first, sim::round_up(start, page));
    end = std::min(end, (start + region.size) / page * page);
    if (first >= end || placement_of(region).read_only) return true;
  }
  return mprotect(region.data + (first - start), end - first, access) == 0;
}

Span whole(const Region& region) { return {&region, 0, region.size}; }

}  // namespace

std::vector<Span> HostRaces::reachable_from(std::span<const std::byte> arguments) {
  std::set found(memory_.managed_variables.begin(), memory_.managed_variables.end());
  for (std::vector open{arguments}; !open.empty();) {
    const std::span<const std::byte> bytes = open.back();
    open.pop_back();
    for (std::size_t at = 0; at + sizeof(sim::Address) <= bytes.size();
         at += sizeof(sim::Address)) {
      sim::Address address = 0;
      std::memcpy(&address, &bytes[at], sizeof address);
      const Region* region = memory_.near(address);
      if (!region || !region->host_can_read() || !region->holds(address, 1) ||
          !found.insert(region).second)
        continue;
      if (region->size <= largest_struct && protect(whole(*region), readable_and_writable))
        open.emplace_back(region->data, region->size);
    }
  }
  std::vector<Span> spans(found.size());
  std::ranges::transform(found, spans.begin(), [](const Region* region) { return whole(*region); });
  return spans;
}

void HostRaces::close(const std::vector<Span>& spans) {
  for (const Span& span : spans) {
    protect(span, PROT_NONE);
    closed_.insert(span.region);
    readable_pages_.clear();
  }
}

void HostRaces::device_starts() {
  for (const Region* region : std::exchange(closed_, {}))
    protect(whole(*region), readable_and_writable);
}

void HostRaces::device_stops() {
  std::set<Span> spans;
  for (const Ticket& work : queue_.pending())
    spans.insert(work->host_memory.begin(), work->host_memory.end());
  close({spans.begin(), spans.end()});
  if (spans.empty()) touches_.clear();
}

bool HostRaces::on_fault(sim::Address address, const sim::HostStack& where) {
  const Region* region = memory_.near(address);
  if (!region || !region->host_can_read() || region->freed || address < region->base) return false;
  const auto page = std::size_t(getpagesize());
  if (address - region->base >= sim::round_up(region->size, page)) return false;
  if (!closed_.contains(region)) return true;  // Another thread has just waited for the work.

  // A fault on a page that can be read is a write.
  const bool writes = !readable_pages_.insert(address / page).second;
  touches_.emplace(address, Touch{writes, queue_.pushed(), where});
  if (protect({region, address - region->base, 1}, writes ? readable_and_writable : PROT_READ))
    return true;
  closed_.erase(region);  // The system has run out of mappings.
  return protect(whole(*region), readable_and_writable);
}

HostRaces::Touches HostRaces::watch(const HostFunction& function, const std::vector<Span>& spans) {
  Touches earlier = std::exchange(touches_, {});
  close(spans);
  function.function(function.data);
  device_starts();
  return std::exchange(touches_, std::move(earlier));
}

protocol::Advice HostRaces::advice_for(const Touch& touch) const {
  using protocol::Advice;
  if (touch.thread != work_->thread) return Advice::another_threads_work;
  if (work_->graph) return Advice::graph_not_waited_for;
  return queue_.spans_cards() ? Advice::another_devices_work : Advice::usual;
}

void HostRaces::check(const Region& region, std::size_t offset, std::size_t bytes, Op::Kind kind) {
  const auto end = touches_.lower_bound(region.base + offset + bytes);
  // Backwards, since a write is first noted as a read.
  for (auto at = std::reverse_iterator(end);
       at != touches_.rend() && at->first >= region.base + offset; ++at) {
    const Touch& touch = at->second;
    if (work_->serial >= touch.before || (kind == Op::load && !touch.writes)) continue;
    if (!diagnostics_.first(place_of(touch.where), work_->place())) continue;
    const std::string verb = touch.writes ? "writes" : "reads";
    protocol::Diagnostic diagnostic{
        .id = protocol::Id::host_does_not_wait,
        .advice = advice_for(touch),
        .arguments = {{"verb", verb},
                      {"other", work_->name()},
                      {"other_verb", analyses::verb(kind)},
                      {"device", std::to_string(work_->device)}},
        .sites = {{"the host " + verb, {}, touch.where},
                  {"not waited for", {}, work_->queued_from}},
        .element = protocol::Element{region.name, std::int64_t(at->first - region.base),
                                     protocol::Element::bytes}};
    if (work_->graph)
      diagnostic.sites.push_back({graph_launch_label, {}, work_->graph->launched_at});
    analyses::add_origin(diagnostic, region);
    diagnostics_.add(diagnostic);
  }
}

void HostRaces::on_access(const sim::Access& access) {
  if (touches_.empty()) return mute();
  if (!access.region.host_can_read()) return;
  if (access.op.kind == Op::load && access.op.order != sim::Order::weak)
    return;  // It watches a flag.
  // An atomic operation of this scope, be it only a store, is meant to meet the host's own.
  if (access.op.order > sim::Order::volatile_ && access.op.scope == sim::Scope::system) return;
  for (const unsigned lane : sim::each(access.lanes))
    check(access.region, access.offsets[lane], access.op.bytes(), access.op.kind);
}

void HostRaces::on_transfer(const sim::Transfer& transfer) {
  if (transfer.from) check(*transfer.from, transfer.from_offset, transfer.bytes, Op::load);
  if (transfer.to) check(*transfer.to, transfer.to_offset, transfer.bytes, Op::store);
}

}  // namespace lab::runtime
