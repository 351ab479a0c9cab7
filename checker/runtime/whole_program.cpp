// What happens at the start and the end of a program under `lab run`.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "protocol/control.hpp"
#include "protocol/json.hpp"
#include "runtime/api.hpp"
#include "runtime/reporter.hpp"

namespace lab::runtime {
namespace {

pid_t original_process = 0;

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
    if (region.is_allocation()) by_place[region.allocated_at].push_back(&region);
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

void at_end(int status, void* /*unused*/) {
  if (getpid() != original_process) return;
  const RuntimeLock lock;
  Process& process = Process::get();
  Device& device = process.device();
  // A lesson's call may exit too, and what it had done wrong may be why.
  if (process.request().subject != Request::program) return process.finish_request();
  finish_work(device);
  process.finish_request();
  // A program that gives up is not expected to tidy.
  if (status == 0 && device.sticky_error == cudaSuccess) report_leaks(device);
}

// This runs before the program's own initialisers, so at_end runs after its destructors.
[[gnu::constructor]] void at_start() {
  original_process = getpid();
  on_exit(at_end, nullptr);
  const char* options = std::getenv(protocol::program_variable);
  if (!options) return;
  Process::get().begin(Request::program, nlohmann::json::parse(options).get<protocol::Options>());

  // Programs that this one starts are none of the lab's business.
  unsetenv(protocol::program_variable);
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
