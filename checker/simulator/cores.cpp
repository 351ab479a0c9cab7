#include "simulator/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "simulator/cluster.hpp"

namespace lab::sim {
namespace {

constexpr std::uint64_t done = UINT64_MAX;

struct Cancelled {};

struct Crew {
  struct alignas(64) Core {
    std::atomic<std::uint64_t> cluster = 0;  // That it runs, or one before.
  };

  std::vector<Core> cores;
  std::atomic<std::uint64_t> next;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure = nullptr;
};

thread_local Crew* own_crew = nullptr;
thread_local std::uint64_t own_cluster = 0;

unsigned usable_cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return unsigned(CPU_COUNT(&allowed));
}

void run_clusters(Machine& machine, Launch& launch, Crew& crew, Crew::Core& core, bool reports) {
  const std::uint64_t clusters = launch.clusters().volume();
  Cluster cluster(machine, launch);
  while (!crew.has_failed && (core.cluster = own_cluster = crew.next++) < clusters) {
    cluster.start(own_cluster);
    const std::uint64_t start = launch.steps;
    while (cluster.run_round() != Block::finished) {
      if (crew.has_failed) return;
      cluster.check_progress(launch.steps - start, false);
    }
    if (reports) machine.report_progress(launch, double(own_cluster) / double(clusters));
  }
}

void work(Machine& machine, Launch& launch, Crew& crew, std::size_t index) {
  own_crew = &crew;
  try {
    try {
      run_clusters(machine, launch, crew, crew.cores[index], index == 0);
    } catch (...) {
      wait_for_earlier_blocks();
      crew.failure = std::current_exception();
      crew.has_failed = true;
    }
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): an earlier block's failure stands.
  }
  crew.cores[index].cluster = done;
  own_crew = nullptr;
}

}  // namespace

void wait_for_earlier_blocks() {
  if (!own_crew) return;
  for (const Crew::Core& core : own_crew->cores)
    while (core.cluster < own_cluster && !own_crew->has_failed) std::this_thread::yield();
  if (own_crew->has_failed) throw Cancelled{};
}

bool has_independent_blocks(const Launch& launch) {
  std::set<std::pair<std::uint32_t, Reg>> used;
  for (const Op& op : launch.program->ops)
    for (const Reg reg : op.in) used.emplace(op.routine, reg);
  // A block that takes a ticket, or reads a flag, may go on to wait for a later one.
  return std::ranges::none_of(launch.program->ops, [&](const Op& op) {
    const bool is_heard =
        op.is_access() && op.is_strong() && op.space != ptx::Space::shared &&
        std::ranges::any_of(op.out, [&](Reg reg) { return used.contains({op.routine, reg}); });
    return is_heard || op.is(Op::uses_heap);
  });
}

void run_on_all_cores(Machine& machine, Launch& launch, std::uint64_t first) {
  const std::size_t count =
      std::min<std::uint64_t>(usable_cores(), launch.clusters().volume() - first);
  Crew crew{std::vector<Crew::Core>(count), first};
  std::vector<Launch> shares(count, launch);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < count; ++i)
      threads.emplace_back([&, i] { work(machine, shares[i], crew, i); });
    work(machine, shares[0], crew, 0);
  }
  const Launch before = launch;
  for (const Launch& share : shares) {
    launch.steps += share.steps - before.steps;
    launch.longest_clock_wait = std::max(launch.longest_clock_wait, share.longest_clock_wait);
    for (std::size_t pc = 0; pc < launch.executions.size(); ++pc)
      launch.executions[pc] += share.executions[pc] - before.executions[pc];
  }
  launch.blocks_run = launch.grid.volume();
  if (crew.failure) std::rethrow_exception(crew.failure);
}

}  // namespace lab::sim
