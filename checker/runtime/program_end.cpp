#include "runtime/program_end.hpp"

#include "runtime/graphs/capture.hpp"

namespace lab::runtime {
namespace {

// Work that nothing waited for still has its faults found, but its printing is lost, as on a card.
void finish_work(Device& device) {
  device.machine.print = [&](std::string_view) {
    device.process.diagnose({.id = Id::exit_without_waiting,
                             .sites = {{.addresses = device.queue.running()->queued_from}}});
  };
  device.queue.wait(device.queue.ends());
}

void report_leaks(Device& device) {
  std::map<sim::HostStack, std::vector<const sim::Region*>> by_place;
  device.machine.memory.for_each_live([&](const sim::Region& region) {
    if (is_held(region)) by_place[region.allocated_at].push_back(&region);
  });
  for (const auto& [place, regions] : by_place) {
    std::size_t bytes = 0;
    for (const sim::Region* region : regions) bytes += region->size;
    const bool pinned = regions[0]->kind == sim::Region::pinned;
    device.process.diagnose({.id = regions.size() == 1 ? Id::leak : Id::repeated_leak,
                             .arguments = {{"bytes", std::to_string(bytes)},
                                           {"times", std::to_string(regions.size())},
                                           {"free", pinned ? "cudaFreeHost" : "cudaFree"}},
                             .sites = {{protocol::allocation_label, {}, place}},
                             .element = protocol::Element{}});
  }
}

}  // namespace

void end_program(int status) {
  const RuntimeLock lock;
  Process& process = Process::get();
  Device& device = process.device();
  // A lesson's call may exit too, and what it had done wrong may be why.
  if (process.request().subject != Request::program) return process.finish_request();
  finish_work(device);
  process.finish_request();
  // A program that gives up is not expected to tidy.
  bool gave_up = status != 0;
  for (int ordinal = 0; ordinal < process.device_count(); ++ordinal)
    gave_up |= process.device(ordinal).sticky_error != cudaSuccess;
  if (!gave_up) report_leaks(device);
  report_unused_captures(gave_up);
}

}  // namespace lab::runtime
