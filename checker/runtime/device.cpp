#include "runtime/device.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "protocol/card.hpp"
#include "ptx/fatbin.hpp"
#include "runtime/guard.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

constexpr std::uint64_t unhurried_steps = 12'000'000;  // For a call of many launches.

cudaError_t error_of(sim::Outcome outcome) {
  switch (outcome) {
    case sim::Outcome::illegal_address: return cudaErrorIllegalAddress;
    case sim::Outcome::misaligned_address: return cudaErrorMisalignedAddress;
    case sim::Outcome::trapped: return cudaErrorLaunchFailure;
    case sim::Outcome::assertion_failed: return cudaErrorAssert;
    case sim::Outcome::stuck: return cudaErrorLaunchTimeout;
    default: return cudaSuccess;
  }
}

}  // namespace

Device& Device::get() {
  // Never destroyed: the program's own static destructors still call the runtime.
  static Device& device = *new Device;
  return device;
}

Device::Device()
    : findings(report_finding),
      diagnostics([this](const protocol::Diagnostic& diagnostic, const analyses::RacingPair* race) {
        report_diagnostic(diagnostic);
        if (on_diagnostic) on_diagnostic(diagnostic, race);
      }) {
  machine.print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
  queue.on_start = [this] {
    guard::set_simulating(true);
    host_races.device_starts();
    if (call.host_reads) call.host_reads->device_starts(machine.memory);
  };
  queue.on_stop = [this] {
    if (call.host_reads) call.host_reads->device_stops(machine.memory);
    if (watching_host_) host_races.device_stops();
    guard::set_simulating(false);
  };
  choose_observers();
  guard::catch_crashes(machine.memory, [](sim::Address address, const sim::HostStack& where) {
    const std::lock_guard lock(get().mutex);
    return get().host_races.on_fault(address, where);
  });
}

void Device::start_sampling() {
  sampling_ = true;
  choose_observers();
}

void Device::choose_observers() {
  std::vector<sim::Observer*>& observers = machine.observers = {&counters_, &coverage};
  if (sampling_) observers.insert(observers.begin(), {&patterns_, &survey});
  for (const auto& check : checks_.emplace(diagnostics, findings, sampling_).observers())
    observers.push_back(check.get());
  observers.insert(observers.end(), {&stream_races_, &host_races});
}

sim::Image& Device::image(Binary& binary) {
  if (binary.image) return *binary.image;
  return binary.image.emplace(
      ptx::parse_module(ptx::extract_ptx(ptx::unwrap_fatbin(binary.wrapper))), machine.memory);
}

void Device::report(const analyses::Finding& finding) {
  const auto place = reported_.insert(finding.sites.at(0).addresses).first;
  if (findings.first(&*place)) findings.add(finding);
}

Ticket Device::submit(Stream& stream, Work work) {
  if (call.operations_left-- == 0) {
    report({"timeout",
            "a loop on the host that never ends",
            "This line has given the GPU work thousands of times in one call, and has not stopped.",
            "Check that each turn of the loop around it brings the end closer. A count that is "
            "divided and rounded up stops at 1, not at 0.",
            {{"", {}, host_stack()}}});
    _exit(1);
  }
  work.queued_from = host_stack();
  if (watching_host_) host_races.close(work.host_memory);
  work.run = [this, run = std::move(work.run)] {
    stream_races_.start(queue.running());
    host_races.start(queue.running());
    const double microseconds = sticky_error == cudaSuccess && !call.abandoned ? run() : 0;
    call.busy_us += microseconds;
    if (on_timeline()) report_work(*queue.running(), microseconds, queue.now());
    return microseconds;
  };
  return queue.push(stream, std::move(work));
}

double Device::run(sim::Launch& launch) {
  launch.budget = call.budget;
  using protocol::Schedule;
  if (call.contrary)
    launch.schedule.order = call.overtaking ? Schedule::overtaking : Schedule::descending;
  if (sampling_)
    launch.schedule.extent =
        call.hurried || call.steps > unhurried_steps ? Schedule::minimal_sample : Schedule::sample;
  launch.schedule.sampling = call.sampling;
  launch.schedule.skips_shared = call.skips_shared;
  const auto start = std::chrono::steady_clock::now();
  sim::Outcome outcome = sim::Outcome::completed;
  try {
    outcome = sim::run(machine, launch);
  } catch (const sim::TooLarge& too_large) {
    report_limit(fmt::format("{}, with {} blocks of {} threads, would take about {:.0f} billion "
                             "warp instructions. The limit is {:.0f} billion.",
                             launch.program->name, launch.grid.volume(), launch.threads(),
                             too_large.steps / 1e9, double(launch.budget.foreseen) / 1e9),
                 "Try a smaller problem: most mistakes show at any size. --patience N multiplies "
                 "the limit, and --gpu uses a real card.",
                 {"", {}, launch.launched_at});
  } catch (const sim::Unsupported& unsupported) {
    report_unsupported(unsupported.what(), {"", unsupported.lines, launch.launched_at});
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  sticky_error = error_of(outcome);
  call.abandoned = outcome == sim::Outcome::abandoned;
  call.budget.total -= std::min(call.budget.total, launch.steps);
  call.steps += launch.steps;

  const double microseconds = timing::estimate_launch(launch, counters_.total(), call.magnify);
  queue.running()->bytes = 32 * counters_.total().distinct_sectors;
  machine.cycles += std::uint64_t(microseconds * protocol::card::clock_khz / 1e3);
  report_launch(launch, counters_, microseconds, took.count(), call.with_lines);
  return microseconds;
}

void Device::reset() {
  queue.wait_for_all();
  // On a card, a reset does not bring back a device that has faulted.
  if (sticky_error != cudaSuccess) sticky_error = cudaErrorDevicesUnavailable;
  machine.memory.for_each_live([&](sim::Region& region) {
    if (!region.is_allocation() || allocation_of(region)) return;
    region.freed_at = host_stack();
    machine.memory.free(region);
  });
  queue.destroy_streams();
  for (Event& event : events) event.destroyed = true;
  for (auto& [address, symbol] : symbols) symbol.max_dynamic_shared = 0;
  for (Binary& binary : binaries)
    if (binary.image) binary.image->reset_variables();
  registered.clear();
  flags = 0;
  machine.stack_limit = protocol::card::usual_stack_bytes;
  machine.heap_limit = protocol::card::usual_heap_bytes;
  other_limits.clear();
}

bool Device::is_registered(const void* start, std::size_t bytes) const {
  const auto after = registered.upper_bound(static_cast<const std::byte*>(start) + (bytes - 1));
  if (after == registered.begin()) return false;
  const auto& [first, length] = *std::prev(after);
  return start < static_cast<const std::byte*>(first) + length;
}

void Device::spend(double microseconds) {
  call.waited = true;
  queue.advance(microseconds);
  call.busy_us += microseconds;
}

}  // namespace lab::runtime
