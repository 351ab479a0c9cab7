// The judge's way in; report.hpp lists the requests.
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/api.hpp"
#include "runtime/guard.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/recorder.hpp"
#include "runtime/reporter.hpp"
#include "timing/estimate.hpp"

namespace lab::runtime {
namespace {

using nlohmann::json;

sim::Region& region_at(Device& device, const json& address) {
  sim::Region* region = device.machine.memory.near(address.get<sim::Address>());
  if (!region) throw std::invalid_argument("the judge named a buffer that does not exist");
  return *region;
}

void begin(Device& device, const json& options) {
  Call& call = device.call = {};
  const bool recorded = options.contains("record");
  if (recorded) start_recording(device, options.at("record"));
  if (recorded || options.at("timeline")) device.start_timeline();
  call.with_lines = recorded || options.at("lines");
  const json& injection = options.at("injection");
  call.injection = {injection.at(0), injection.at(1), injection.at(2)};
  call.simulated_clock = options.at("simulated_clock");
  call.wall_clock_step_us = options.at("wall_clock_step_us");
  last_error() = cudaSuccess;
  call.overtaking = options.at("overtaking");
  call.contrary = call.overtaking || options.at("contrary");
  call.hurried = options.at("hurried");
  if (const auto how = options.find("sampling"); how != options.end()) {
    call.sampling = {.cheap_steps = how->at("cheap_steps"),
                     .steps = how->at("steps"),
                     .fewest = 2,
                     .most = how->at("blocks"),
                     .scattered = true};
    call.skips_shared = how->at("skips_shared");
    call.largest_transfer = how->at("largest_transfer");
  }
  call.magnify = options.at("magnify");
  call.started_us = device.queue.now();
  device.queue.in_time_order = options.at("in_time_order");
  call.budget = {options.at("steps_without_progress"), options.at("steps")};
  call.operations_left = options.at("operations");
  call.host_reads.emplace(options.at("scramble_host_reads").get<bool>());
  device.findings.forget();
  device.diagnostics.forget();
  for (const json& address : options.at("inputs")) {
    device.coverage.watch(region_at(device, address));
    KernelChecks::ignore_races(region_at(device, address));
  }
  device.survey.finish();
  if (const auto outputs = options.find("outputs"); outputs != options.end()) {
    for (const json& address : options.at("inputs"))
      device.survey.watch(region_at(device, address), true);
    for (const json& address : *outputs) device.survey.watch(region_at(device, address), false);
  }
  device.machine.memory.for_each_live(
      [&](const sim::Region& region) { call.allocated_before.insert(&region); });
  guard::watch(options.at("host_seconds"), options.at("memory_bytes"));
}

void fill(sim::Region& region, std::uint32_t word) {
  Patterns::drop(region);
  sim::repeat_word(region.data, region.size, word);
}

json describe(const analyses::Coverage::Use& use) {
  json entry = {{"words_read", use.words_read},
                {"words_projected", use.words_projected},
                {"first_unread", use.read.first_missing()}};
  if (use.first_reread) entry["first_reread"] = *use.first_reread;
  if (use.read_at) entry["read_at"] = to_json(*use.read_at);
  if (use.reread_at) entry["reread_at"] = to_json(*use.reread_at);
  if (use.written_at) entry["written_at"] = to_json(*use.written_at);
  return entry;
}

json describe(const analyses::Survey::Reach& reach) {
  return {{"first", reach.first},
          {"last", reach.last},
          {"projected_bytes", reach.projected_bytes},
          {"blocks", reach.blocks},
          {"blocks_run", reach.blocks_run},
          {"copied", reach.copied},
          {"spans", reach.spans}};
}

json end(Device& device) {
  close_open_ranges();
  device.queue.advance(timing::call_us);  // What follows is the judge's waiting, not the call's.
  device.queue.wait_for_all();
  guard::stop_watching();
  const Call call = std::exchange(device.call, {});
  const bool overlapped = std::exchange(device.queue.in_time_order, false);
  json reply = {{"estimated_us", overlapped ? device.queue.now() - call.started_us : call.busy_us},
                {"abandoned", call.abandoned},
                {"waited", call.waited},
                {"failed", device.sticky_error != cudaSuccess},
                {"host_read_bytes", call.host_reads ? call.host_reads->bytes() : 0},
                {"buffers", json::object()},
                {"reach", json::object()},
                {"missed_results", device.survey.missed_results()},
                {"kept", json::array()}};
  if (call.host_reads)
    if (const auto& where = call.host_reads->largest_at())
      reply["host_read_site"] = to_json({"", {}, *where});
  for (const auto& [region, use] : device.coverage.uses())
    reply["buffers"][region->name] = describe(use);
  device.coverage.clear();
  for (const auto& [region, reach] : device.survey.finish())
    reply["reach"][region->name] = describe(reach);

  for (const sim::Region* region : call.allocated_before)
    if (region->freed && !region->name.empty())
      reply["freed"] = {{"name", region->name}, {"site", to_json({"", {}, region->freed_at})}};

  // What the call kept, unless it only replaced what an earlier call had kept.
  std::ptrdiff_t growth = -std::ssize(call.allocated_before);
  device.machine.memory.for_each_live([&](const sim::Region& region) {
    const bool is_new = !call.allocated_before.contains(&region);
    growth += !is_new || region.is_allocation();
    if (is_new && region.is_allocation())
      reply["kept"].push_back(
          {{"bytes", region.size}, {"site", to_json({"", {}, region.allocated_at})}});
  });
  if (growth <= 0) reply["kept"].clear();
  return reply;
}

}  // namespace
}  // namespace lab::runtime

extern "C" const char* labControl(const char* text) {
  using namespace lab::runtime;
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  const json request = json::parse(text);
  json reply = json::object();
  if (request.contains("name")) {
    lab::sim::Region& region = region_at(device, request.at("address"));
    region.name = request.at("name");
    region.element_bytes = request.at("element_bytes");
  }
  if (request.contains("forget")) {
    device.queue.wait_for_all();
    KernelChecks::forget_writes(region_at(device, request.at("forget")));
  }
  if (request.contains("sample")) device.start_sampling();
  if (request.contains("fill")) fill(region_at(device, request.at("fill")), request.at("word"));
  if (request.contains("repeat"))
    Patterns::repeat(region_at(device, request.at("repeat")), request.at("period"));
  if (request.contains("begin")) begin(device, request.at("begin"));
  if (request.contains("end")) reply = end(device);
  static std::string kept;
  kept = reply.dump(-1, ' ', false, json::error_handler_t::replace);
  return kept.c_str();
}

extern "C" bool labClock(bool wall, long long* nanoseconds) {
  using namespace lab::runtime;
  constexpr long long wall_epoch = 1'700'000'000'000'000'000;
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  if (!device.call.simulated_clock || device.queue.running()) return false;
  noted(wall ? "the wall clock" : "a steady clock", cudaSuccess);
  *nanoseconds =
      std::llround(1e3 * (device.queue.now() + (wall ? device.call.wall_clock_ahead_us : 0)));
  if (wall) *nanoseconds += wall_epoch;
  return true;
}
