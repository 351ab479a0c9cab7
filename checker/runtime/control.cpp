// The judge's way in; protocol/control.hpp lists the requests.
#include "protocol/control.hpp"

#include <cmath>

#include "analyses/initialisation.hpp"
#include "analyses/races/detector.hpp"
#include "protocol/json.hpp"
#include "runtime/api.hpp"
#include "timing/host_costs.hpp"

namespace lab::runtime {
namespace {

sim::Region& region_at(Device& device, sim::Address address) {
  sim::Region* region = device.machine.memory.near(address);
  if (!region) throw std::invalid_argument("the judge named a buffer that does not exist");
  return *region;
}

void obey(Device& device, const protocol::NameBuffer& order) {
  sim::Region& region = region_at(device, order.address);
  region.name = order.name;
  region.element_bytes = order.element_bytes;
}

void obey(Device& device, const protocol::ForgetBuffer& order) {
  device.queue.wait(device.queue.ends());
  analyses::Initialisation::forget(region_at(device, order.address));
}

void obey(Device& device, protocol::PrepareSampling /*unused*/) {
  device.simulation.prepare_sampling();
}

void obey(Device& device, const protocol::FillBuffer& order) {
  const sim::Region& region = region_at(device, order.address);
  Patterns::drop(region);
  sim::repeat_word(region.data, region.size, order.word);
}

void obey(Device& device, const protocol::RepeatBuffer& order) {
  Patterns::repeat(region_at(device, order.address), order.period);
}

void obey(Device& device, const protocol::BeginCall& order) {
  const protocol::Options& options = order.options;
  device.process.begin(Request::call, options);
  Request& request = device.process.request();
  last_error() = cudaSuccess;
  request.started_us = device.queue.now();
  for (const sim::Address address : options.inputs) {
    const sim::Region& input = region_at(device, address);
    request.coverage.watch(input);
    analyses::RaceDetector::ignore(input);
    if (options.outputs) request.survey.watch(input, true);
  }
  if (options.outputs)
    for (const sim::Address address : *options.outputs)
      request.survey.watch(region_at(device, address), false);
  device.machine.memory.for_each_live(
      [&](const sim::Region& region) { request.allocated_before.insert(&region); });
}

// What the call kept, unless it only replaced what an earlier call had kept.
std::vector<protocol::Allocation> kept_by(const Request& request, sim::Memory& memory) {
  std::vector<protocol::Allocation> kept;
  std::ptrdiff_t growth = -std::ssize(request.allocated_before);
  memory.for_each_live([&](const sim::Region& region) {
    const bool is_new = !request.allocated_before.contains(&region);
    growth += !is_new || is_held(region);
    if (is_new && is_held(region))
      kept.push_back({region.size, {.addresses = region.allocated_at}});
  });
  if (growth <= 0) kept.clear();
  return kept;
}

bool check_freeing(Process& process) {
  const auto& before = process.request().allocated_before;
  const auto freed = std::ranges::find_if(
      before, [](const sim::Region* region) { return region->freed && !region->name.empty(); });
  if (freed == before.end()) return false;
  process.diagnose({.id = protocol::Id::callers_memory_freed,
                    .sites = {{.addresses = (*freed)->freed_at}},
                    .element = protocol::Element{(*freed)->name}});
  return true;
}

protocol::CallSummary end_call(Device& device) {
  Process& process = device.process;
  Request& request = process.request();
  process.finish_request();
  device.queue.advance(timing::call_us);  // What follows is the judge's waiting, not the call's.
  device.queue.wait(device.queue.ends());
  protocol::CallSummary summary{.estimated_us = request.options.in_time_order
                                                    ? device.queue.now() - request.started_us
                                                    : request.busy_us,
                                .abandoned = request.abandoned,
                                .freed_callers_memory = check_freeing(process),
                                .device_failed = device.sticky_error != cudaSuccess,
                                .waited = request.waited,
                                .kept = kept_by(request, device.machine.memory),
                                .missed_results = request.survey.missed_results()};
  if (const auto& reads = request.host_reads) {
    summary.host_read_bytes = reads->bytes();
    if (const auto& where = reads->largest_at()) summary.host_read_site = {.addresses = *where};
  }
  for (const auto& [region, use] : request.coverage.uses())
    summary.inputs[region->name] = {.words_read = use.words_read,
                                    .words_projected = use.words_projected,
                                    .first_unread = use.read.first_missing(),
                                    .first_reread = use.first_reread,
                                    .read_at = use.read_at,
                                    .reread_at = use.reread_at,
                                    .written_at = use.written_at};
  for (const auto& [region, reach] : request.survey.finish())
    summary.reach[region->name] = {.first = reach.first,
                                   .last = reach.last,
                                   .projected_bytes = reach.projected_bytes,
                                   .blocks = reach.blocks,
                                   .blocks_run = reach.blocks_run,
                                   .copied = reach.copied,
                                   .spans = reach.spans};
  if (request.agent) request.agent->on_end(0);
  process.begin(Request::nothing, {});
  return summary;
}

}  // namespace
}  // namespace lab::runtime

extern "C" const char* labControl(const char* text) {
  using namespace lab;
  using namespace lab::runtime;
  Device& device = Process::get().device();
  const RuntimeLock lock;
  static std::string reply;
  reply = "{}";
  std::visit(
      [&]<class Order>(const Order& order) {
        if constexpr (std::is_same_v<Order, protocol::EndCall>)
          reply = protocol::one_line(end_call(device));
        else
          obey(device, order);
      },
      protocol::decode<protocol::Control>(nlohmann::json::parse(text)));
  return reply.c_str();
}

extern "C" bool labClock(bool wall, long long* nanoseconds) {
  using namespace lab::runtime;
  constexpr long long wall_epoch = 1'700'000'000'000'000'000;
  const RuntimeLock lock;
  const Queue& queue = Process::get().device().queue;
  const Request& request = Process::get().request();
  if (!request.options.simulated_clock || queue.running()) return false;
  noted(wall ? "the wall clock" : "a steady clock", cudaSuccess);
  *nanoseconds = std::llround(1e3 * (queue.now() + (wall ? request.wall_clock_ahead_us : 0)));
  if (wall) *nanoseconds += wall_epoch;
  return true;
}
