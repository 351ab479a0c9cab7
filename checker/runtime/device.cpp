#include "runtime/device.hpp"

#include <unistd.h>

#include <cstdio>

#include "analyses/checks.hpp"
#include "protocol/card.hpp"
#include "runtime/guard.hpp"
#include "runtime/host_stack.hpp"
#include "runtime/process.hpp"

namespace lab::runtime {

Device::Device(Process& owner)
    : process(owner),
      host_races(queue, machine.memory, owner.diagnostics),
      checks_(analyses::kernel_checks(owner.diagnostics, false)),
      stream_races_(queue, owner.diagnostics),
      memsets_(owner.diagnostics) {
  machine.print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
  follow_request();
}

void Device::prepare_sampling() {
  sampling_ = true;
  checks_ = analyses::kernel_checks(process.diagnostics, true);
  follow_request();
}

void Device::follow_request() {
  Request& request = process.request();
  queue.in_time_order = request.options.in_time_order;
  std::vector<sim::Observer*>& observers = machine.observers = {};
  // The recorder must know which block runs before any check blames it.
  if (request.recorder) observers.push_back(&*request.recorder);
  if (sampling_) observers.insert(observers.end(), {&patterns_, &request.survey});
  observers.insert(observers.end(), {&counters_, &request.coverage});
  for (const auto& check : checks_) observers.push_back(check.get());
  observers.insert(observers.end(), {&stream_races_, &host_races, &memsets_});
  if (pitches_) observers.push_back(&*pitches_);
}

void Device::watch_pitches() {
  if (!pitches_) machine.observers.push_back(&pitches_.emplace(process.diagnostics));
}

sim::Image& Device::image(const Binary& binary) {
  if (const auto loaded = images_.find(&binary); loaded != images_.end()) return loaded->second;
  return images_.try_emplace(&binary, module_of(binary), machine.memory, resources_of(binary))
      .first->second;
}

Ticket Device::submit(Stream& stream, Operation operation, std::vector<Span> host_memory) {
  Request& request = process.request();
  if (request.operations++ == request.options.most_operations) {
    process.diagnose({.id = protocol::Id::endless_host_loop, .sites = {calling_site()}});
    _exit(1);
  }
  if (request.subject == Request::program) host_races.close(host_memory);
  return queue.push(stream, {std::move(operation), std::move(host_memory), host_stack()});
}

void Device::wait(const std::vector<Ticket>& ends) {
  process.take_turn(HostThreads::wait);
  queue.wait(ends);
}

void Device::spend(double microseconds) {
  queue.advance(microseconds);
  process.request().waited = true;
  process.request().busy_us += microseconds;
}

void Device::resume() {
  guard::stop_clock();
  host_races.device_starts();
  if (auto& reads = process.request().host_reads) reads->device_starts(machine.memory);
}

void Device::pause() {
  if (auto& reads = process.request().host_reads) reads->device_stops(machine.memory);
  if (process.request().subject == Request::program) host_races.device_stops();
  guard::restart_clock();
}

void Device::reset() {
  queue.wait(queue.ends());
  // On a card, a reset does not bring back a device that has faulted.
  if (sticky_error != cudaSuccess) sticky_error = cudaErrorDevicesUnavailable;
  machine.memory.for_each_live([&](sim::Region& region) {
    if (!region.is_allocation() || allocation_of(region)) return;
    region.freed_at = host_stack();
    machine.memory.free(region);
  });
  queue.destroy_streams();
  for (Event& event : events) event.destroyed = true;
  for (auto& [binary, image] : images_) image.reset_variables();
  process.registered.clear();
  settings = {};
  machine.stack_limit = protocol::card::usual_stack_bytes;
  machine.heap_limit = protocol::card::usual_heap_bytes;
}

}  // namespace lab::runtime
