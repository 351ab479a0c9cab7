// How each kind of queued work is carried out.
#include <fmt/format.h>

#include <cstring>
#include <ranges>

#include "analyses/initialisation.hpp"
#include "protocol/card.hpp"
#include "runtime/allocation.hpp"
#include "runtime/launch_summary.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {
namespace {

cudaError_t error_of(sim::Outcome outcome) {
  switch (outcome) {
    case sim::Outcome::illegal_address: return cudaErrorIllegalAddress;
    case sim::Outcome::misaligned_address: return cudaErrorMisalignedAddress;
    case sim::Outcome::illegal_instruction: return cudaErrorIllegalInstruction;
    case sim::Outcome::trapped: return cudaErrorLaunchFailure;
    case sim::Outcome::assertion_failed: return cudaErrorAssert;
    case sim::Outcome::stuck: return cudaErrorLaunchTimeout;
    default: return cudaSuccess;
  }
}

sim::Outcome run_or_stop(sim::Machine& machine, sim::Launch& launch) try {
  return sim::run(machine, launch);
} catch (const sim::TooLarge& too_large) {
  stop(protocol::OverLimit{
      {.id = too_large.loop.empty() ? protocol::Id::launch_too_long : protocol::Id::loop_too_long,
       .arguments = {{"kernel", launch.program->name},
                     {"blocks", std::to_string(launch.grid.volume())},
                     {"threads", std::to_string(launch.threads())},
                     {"billions", fmt::format("{:.0f}", too_large.steps / 1e9)},
                     {"limit", fmt::format("{:.0f}", double(launch.budget.foreseen) / 1e9)}},
       .sites = {{.lines = too_large.loop, .addresses = launch.launched_at}}}});
} catch (const sim::Unsupported& unsupported) {
  stop(protocol::Unsupported{unsupported.what(), {"", unsupported.lines, launch.launched_at}});
}

std::size_t safe_width(const End& end, std::size_t row, std::size_t width) {
  return std::min(width, end.safe_bytes - std::min(end.safe_bytes, row * end.pitch));
}

}  // namespace

double Simulation::execute(const Ticket& work) {
  const auto carry_out = [&] {
    return std::visit([&](auto& operation) { return perform(operation); }, work->operation);
  };
  if (work->is<Marker>() || work->is<StreamCallback>()) return carry_out().microseconds;

  Request& request = process.request();
  stream_races_.start(work);
  host_races.start(work);
  if (residency_) residency_->start(work);
  const bool has_failed = process.device(work->device).sticky_error != cudaSuccess;
  Cost cost = has_failed || request.abandoned ? Cost{} : carry_out();
  if (work->graph)
    cost.microseconds = std::max(0.0, cost.microseconds - timing::graph_node_saving_us);
  cost.microseconds = links_[work->device].carry(work->engine(), work->started_at,
                                                 cost.microseconds, monitor_.card());
  request.busy_us += cost.microseconds;
  if (request.takes_event()) {
    const auto* launch = std::get_if<sim::Launch>(&work->operation);
    const auto* copy = std::get_if<Copy>(&work->operation);
    report(protocol::Event{.kind = launch ? protocol::Event::kernel : protocol::Event::other_work,
                           .name = launch ? launch->program->name : work->name(),
                           .start_us = work->started_at,
                           .end_us = work->started_at + cost.microseconds,
                           .site = {.addresses = work->queued_from},
                           .engine = work->engine(),
                           .pageable = work->pageable(),
                           .stream = unsigned(work->stream),
                           .bytes = cost.bytes,
                           .queued_us = work->queued_at,
                           .awaited_us = queue.now(),
                           .card = work->device,
                           .between_cards = copy && copy->is_between_cards()});
  }
  return cost.microseconds;
}

Simulation::Cost Simulation::perform(sim::Launch launch) {
  Request& request = process.request();
  request.schedule(launch);
  // Only its observer stops a kernel that uses another card's memory.
  launch.is_fast = request.options.fast && !residency_;
  Device& device = process.device(queue.running()->device);
  machine.heap_limit = device.settings.heap_limit;
  machine.heap_bytes = device.heap_bytes;
  monitor_.prepare(launch);
  forecast_.begin();
  machine.report_progress(launch, 0);
  const sim::Outcome outcome = run_or_stop(machine, launch);
  const double seconds = forecast_.end(launch);
  device.heap_bytes = machine.heap_bytes;
  device.sticky_error = error_of(outcome);
  request.abandoned = outcome == sim::Outcome::abandoned;
  request.steps += launch.steps;

  protocol::Launch summary = summary_of(launch, counters_, monitor_, request);
  const double microseconds = summary.estimated_us;
  summary.simulation_seconds = seconds;
  machine.cycles += std::uint64_t(microseconds * protocol::card::clock_khz / 1e3);
  report(std::move(summary));
  return {microseconds, protocol::card::sector_bytes * counters_.total().distinct_sectors};
}

Simulation::Cost Simulation::perform(Copy& copy) {
  const auto staged = std::move(copy.staged);  // The work itself may be remembered for long.
  const End& to = copy.to;
  const End& from = copy.from;
  const Shape shape = copy.shape;
  const sim::HostStack& where = queue.running()->queued_from;
  Request& request = process.request();
  request.abandoned |= shape.bytes() > request.options.largest_transfer;
  if (to.gone() || from.gone() || request.abandoned) return {};
  if (pitches_) pitches_->check(copy, where);
  for (std::size_t row = 0; row < shape.height; ++row) {
    machine.notify(&sim::Observer::on_transfer,
                   sim::Transfer{from.region, from.offset + row * from.pitch, to.region,
                                 to.offset + row * to.pitch, shape.width, where});
    const std::size_t width = safe_width(to, row, safe_width(from, row, shape.width));
    if (width == 0) continue;
    std::memmove(to.data + row * to.pitch, from.data + row * from.pitch, width);
    if (from.region && !to.region && request.host_reads)
      request.host_reads->copied({to.data + row * to.pitch, width}, where);
  }
  const auto magnified = std::size_t(request.options.magnify * double(shape.bytes()));
  if (copy.is_between_cards()) {
    const int source = card_of(from.region);
    const int target = card_of(to.region);
    const bool direct = process.device(source).settings.peers[target] ||
                        process.device(target).settings.peers[source];
    return {timing::estimate_peer_copy(magnified, direct, monitor_.card()),
            2 * double(shape.bytes())};
  }
  return {to.on_device() && from.on_device()
              ? timing::estimate_device_copy(2 * magnified, monitor_.card())
              : timing::estimate_host_copy(magnified, !to.pageable() && !from.pageable(),
                                           monitor_.card()),
          double(shape.bytes()) * (int{to.on_device()} + int{from.on_device()})};
}

Simulation::Cost Simulation::perform(const Fill& fill) {
  const auto& [to, shape, value, element_bytes] = fill;
  Request& request = process.request();
  // Zeros cost the host nothing.
  request.abandoned |= value != 0 && shape.bytes() > request.options.largest_transfer;
  for (std::size_t row = 0; row < shape.height && !to.gone() && !request.abandoned; ++row) {
    machine.notify(&sim::Observer::on_transfer,
                   sim::Transfer{nullptr, 0, to.region, to.offset + row * to.pitch, shape.width,
                                 queue.running()->queued_from, element_bytes == 1 ? value : 0});
    std::byte* start = to.data + row * to.pitch;
    if (element_bytes == 1 && !is_borrowed(*to.region)) {
      sim::fill_pages(start, shape.width, value);
      continue;
    }
    for (std::size_t at = 0; at < shape.width; at += element_bytes)
      std::memcpy(start + at, &value, element_bytes);
  }
  const auto bytes = double(shape.bytes());
  return {
      timing::estimate_device_copy(std::size_t(request.options.magnify * bytes), monitor_.card()),
      bytes};
}

Simulation::Cost Simulation::perform(const Allocate& allocate) const {
  if (auto& memory = placement_of(*allocate.region).graph) {
    memory->exists = true;
    allocation_of(*allocate.region) = queue.running();
    analyses::Initialisation::forget(*allocate.region);
  }
  return {};
}

Simulation::Cost Simulation::perform(const Free& free) {
  const sim::HostStack& where = queue.running()->queued_from;
  sim::Region& region = *free.region;
  // To another stream, freeing is as good as overwriting.
  machine.notify(&sim::Observer::on_transfer,
                 sim::Transfer{nullptr, 0, &region, 0, region.size, where});
  release(region, where);
  return {};
}

Simulation::Cost Simulation::perform(const StreamCallback& callback) const {
  callback.function(callback.stream, process.device(queue.running()->device).sticky_error,
                    callback.data);
  return {};
}

// In a graph, it is watched for the memory of the nodes that it is in no order with.
Simulation::Cost Simulation::perform(const HostFunction& function) {
  const Work& work = *queue.running();
  std::vector<Span> spans;
  if (work.graph && process.request().subject == Request::program)
    for (const std::weak_ptr<Work>& each : work.graph->with_host_memory)
      if (const Ticket other = each.lock(); other && !other->follows(work) && !work.follows(*other))
        spans.insert(spans.end(), other->host_memory.begin(), other->host_memory.end());
  // Backwards, since a write is first noted as a read.
  const HostRaces::Touches touches = host_races.watch(function, spans);
  for (const auto& [address, touch] : std::views::reverse(touches))
    if (const sim::Region* region = machine.memory.near(address))
      stream_races_.on_host_function({region, address - region->base, 1}, touch.writes,
                                     touch.where);
  return {};
}

Simulation::Cost Simulation::perform(Marker& marker) {
  marker.keeps.reset();
  return {};
}

}  // namespace lab::runtime
