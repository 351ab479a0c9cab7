#include "runtime/request.hpp"

namespace lab::runtime {
namespace {

constexpr std::size_t longest_timeline = 20'000;
constexpr std::uint64_t most_sampled_steps = 12'000'000;  // Later launches get a minimal sample.

}  // namespace

Request::Request(Subject about, protocol::Options how) : subject(about), options(std::move(how)) {
  if (options.debug) agent.emplace();
  if (options.record) recorder.emplace(*options.record);
  if (subject == call) host_reads.emplace(options.scramble_host_reads);
}

bool Request::takes_event() {
  return (options.timeline || recorder) && events++ < longest_timeline;
}

int Request::injected_error() const {
  const protocol::Injection& injection = options.injection;
  if (calls < injection.call) return 0;
  return calls == injection.call ? injection.error : injection.later_error;
}

void Request::schedule(sim::Launch& launch) const {
  launch.schedule = options.schedule;
  if (launch.schedule.extent == protocol::Schedule::sample && steps > most_sampled_steps)
    launch.schedule.extent = protocol::Schedule::minimal_sample;
  launch.budget = options.limits;
  launch.budget.total -= std::min(launch.budget.total, steps);
}

}  // namespace lab::runtime
