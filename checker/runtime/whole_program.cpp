// What happens at the start and the end of a program under `lab run`.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "runtime/device.hpp"
#include "runtime/guard.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/recorder.hpp"
#include "runtime/report.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

constexpr double for_ever_seconds = 1e12;
pid_t original_process = 0;

// Work that nothing waited for still has its faults found, but its printing is lost, as on a card.
void finish_work(Device& device) {
  device.machine.print = [&](std::string_view) {
    device.report(
        {"stream-order",
         "the program ends without waiting",
         "This kernel prints, but the program ends before anything has waited for it, so its "
         "output can be lost.",
         "A launch only joins a queue. Call cudaDeviceSynchronize() before main() returns.",
         {{"", {}, device.queue.running()->queued_from}}});
  };
  device.queue.wait_for_all();
}

void report_leaks(Device& device) {
  std::map<sim::HostStack, std::vector<const sim::Region*>> by_place;
  device.machine.memory.for_each_live([&](const sim::Region& region) {
    if (region.is_allocation()) by_place[region.allocated_at].push_back(&region);
  });
  for (const auto& [place, regions] : by_place) {
    std::size_t bytes = 0;
    for (const sim::Region* region : regions) bytes += region->size;
    device.diagnostics.add(
        {.id = regions.size() == 1 ? protocol::Id::leak : protocol::Id::repeated_leak,
         .arguments = {{"bytes", std::to_string(bytes)},
                       {"times", std::to_string(regions.size())},
                       {"free",
                        regions[0]->kind == sim::Region::pinned ? "cudaFreeHost" : "cudaFree"}},
         .sites = {{protocol::allocation_label, {}, place}},
         .element = protocol::Element{}});
  }
}

void at_end(int status, void* /*unused*/) {
  if (getpid() != original_process) return;
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  finish_work(device);
  close_open_ranges();
  // A program that gives up is not expected to tidy.
  if (status == 0 && device.sticky_error == cudaSuccess) report_leaks(device);
}

// This runs before the program's own initialisers, so at_end runs after its destructors.
[[gnu::constructor]] void at_start() {
  const char* settings = std::getenv(program_variable);
  if (!settings) return;
  const auto limits = nlohmann::json::parse(settings);
  Device& device = Device::get();
  device.call.budget.without_progress = limits.at("steps_without_progress");
  device.call.budget.foreseen = limits.at("steps_in_a_launch");
  device.watch_the_host();
  if (limits.contains("record")) {
    start_recording(device, limits.at("record"));
    device.start_timeline();
    device.call.with_lines = true;
  }
  guard::watch(for_ever_seconds, limits.at("memory_bytes"));
  original_process = getpid();
  on_exit(at_end, nullptr);

  // Programs that this one starts are none of the lab's business.
  unsetenv(program_variable);
  unsetenv("LD_PRELOAD");
  fcntl(report_descriptor(), F_SETFD, FD_CLOEXEC);
}

}  // namespace
}  // namespace lab::runtime

// The linker sends this library's own destructors here, to be forgotten: the program may use the
// runtime until its very last moment.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}
