#include "runtime/device.hpp"

#include "runtime/allocation.hpp"
#include "runtime/graphs/capture.hpp"

namespace lab::runtime {

Device::Device(Simulation& shared, int number) : ordinal(number), simulation(shared) {}

sim::Image& Device::image(const Binary& binary) {
  if (const auto loaded = images_.find(&binary); loaded != images_.end()) return loaded->second;
  sim::Image& loaded = images_
                           .try_emplace(&binary, module_of(binary), machine.memory,
                                        resources_of(binary), cubin_of(binary))
                           .first->second;
  place_variables(binary, loaded);
  return loaded;
}

// Each card has its own variables, except that all share the first card's managed ones.
void Device::place_variables(const Binary& binary, const sim::Image& loaded) {
  static std::map<std::pair<const Binary*, std::string>, int> set_on;
  for (const ptx::Variable& variable : loaded.module().variables) {
    sim::Region* region = loaded.variable(variable.name);
    if (!region) continue;
    if (!variable.managed) {
      Placement& placement = placement_of(*region);
      placement.device = ordinal;
      if (variable.initial.empty())
        placement.set_on =
            &set_on.try_emplace({&binary, variable.name}, Placement::anywhere).first->second;
    } else if (ordinal != 0) {
      std::erase(machine.memory.managed_variables, region);
      region->base = process.device(0).image(binary).variable(variable.name)->base;
    }
  }
}

Ticket Device::submit(Stream& stream, Operation operation, std::vector<Span> host_memory,
                      Cards excludes) {
  return simulation.submit(stream, {.operation = std::move(operation),
                                    .host_memory = std::move(host_memory),
                                    .queued_from = host_stack(),
                                    .device = stream.device,
                                    .excludes = excludes});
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

void Device::reset() {
  queue.wait(queue.ends(ordinal));
  // On a card, a reset does not bring back a device that has faulted.
  if (sticky_error != cudaSuccess) sticky_error = cudaErrorDevicesUnavailable;
  machine.memory.for_each_live([&](sim::Region& region) {
    if (!is_held(region)) return;
    const Placement& placement = placement_of(region);
    if (placement.device != ordinal || placement.pool || placement.graph) return;
    region.freed_at = host_stack();
    set_held(region, false);
    machine.memory.free(region);
  });
  for (const auto& [start, registration] : std::map(process.registered))
    if (registration.device == ordinal) process.unregister(start);
  abandon_captures(ordinal);
  queue.destroy_streams(ordinal);
  for (const auto& [handle, event] : std::map(Event::held()))
    if (event->device == ordinal) event->destroy();
  for (auto& [binary, image] : images_) image.reset_variables();
  for (int other = 0; other < process.device_count(); ++other)
    process.device(other).settings.peers.reset(ordinal);
  settings = {};
}

}  // namespace lab::runtime
