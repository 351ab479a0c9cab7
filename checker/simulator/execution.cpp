#include "simulator/execution.hpp"

#include <algorithm>
#include <utility>

#include "simulator/cores.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

constexpr std::uint64_t multiply_adds_in_a_step = 128;
using protocol::Schedule;

constexpr std::uint64_t steps_per_wait = 30;  // Changing blocks takes as long as this many.

constexpr std::uint64_t steps_worth_sharing = 50'000;
constexpr std::uint64_t steps_between_reports = 100'000;
// Enough for each of a pair to get past a lock, and as many again to finish. With more blocks at
// a lock, most of the time would go on their spinning.
constexpr unsigned turns_that_yield = 16;

bool hands_data_on(const Program& program) {
  return std::ranges::any_of(program.ops, [](const Op& op) {
    return op.kind == Op::fence || (op.is_access() && acquires(op.order));
  });
}

void note_arguments(Memory& memory, const Launch& launch) {
  const std::vector<Parameter>& parameters = launch.program->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Address address = 0;
    if (parameters[i].size != sizeof address) continue;
    std::memcpy(&address, &launch.arguments[parameters[i].offset], sizeof address);
    if (Region* region = memory.near(address); region && region->base == address)
      region->argument = {launch.program->name, i};
  }
}

}  // namespace

Execution::Execution(Machine& machine, Launch& launch)
    : machine_(machine),
      launch_(launch),
      schedule_(launch.schedule),
      capacity_(std::size_t{card::multiprocessors} * launch.blocks_per_multiprocessor /
                launch.cluster.volume()),
      planned_(launch.clusters().volume()) {
  if (schedule_.order == Schedule::paired) {
    if (planned_ > 1 && hands_data_on(*launch.program)) paired_turns_ = 2 * turns_that_yield;
    schedule_.order = Schedule::ascending;
  }
  // In a larger grid, a block may rightly wait for an earlier one, as those of CUB's scan do.
  if (planned_ > capacity_) schedule_.order = Schedule::ascending;
  launch.executions.assign(launch.program->ops.size(), 0);
  launch.absent_lanes = launch.executions;
  launch.op_cycles.resize(launch.executions.size());
  std::ranges::copy(launch.arguments, launch.program->parameter_space->data);
  note_arguments(machine.memory, launch);
  machine.notify(&Observer::on_launch, launch);
  machine.tells_only_faults = launch.is_fast;
  machine.step_listeners = machine.access_listeners =
      launch.is_fast ? std::vector<Observer*>{} : machine.observers;
}

Execution::~Execution() { machine_.tells_only_faults = false; }

// Starting threads takes as long as some thousand steps.
bool Execution::is_worth_sharing() {
  if (!launch_.is_fast || !resident_.empty() || started_ == 0 || planned_ - started_ < 2 ||
      launch_.steps * (planned_ - started_) < steps_worth_sharing * started_)
    return false;
  if (!is_independent_) is_independent_ = has_independent_blocks(launch_);
  if (*is_independent_) check_size();
  return *is_independent_;
}

std::optional<Outcome> Execution::resume() {
  Outcome outcome = Outcome::completed;
  try {
    while (started_ < planned_ || !resident_.empty()) {
      if (is_worth_sharing()) {
        run_on_all_cores(machine_, launch_, started_);
        break;
      }
      if (!paused_) choose_cluster();
      const Block::Status status = advance(*resident_[turn_]);
      paused_ = status == Block::paused;
      if (paused_) return std::nullopt;
      if (status == Block::finished)
        retire(turn_);
      else
        ++turn_;
    }
  } catch (const Abort& abort) {
    outcome = abort.outcome;
  }
  machine_.tells_only_faults = false;
  machine_.notify(&Observer::on_launch_end, launch_);
  return outcome;
}

void Execution::choose_cluster() {
  if (turn_ >= resident_.size()) turn_ = 0;
  if (started_ == planned_ && schedule_.order == Schedule::overtaking) {
    schedule_.order = Schedule::descending;
    std::ranges::reverse(resident_);
    turn_ = 0;
  }
  if (started_ > 1 && resident_.empty()) paired_turns_ = 0;
  const bool is_paired = paired_turns_ != 0;
  if (started_ < planned_ && resident_.size() < capacity_ && (!is_paired || started_ < 2)) {
    turn_ = resident_.size();
    start_cluster();
  }
  if (is_paired) --paired_turns_;
  launch_.yields_after_polls = paired_turns_ >= turns_that_yield;
}

void Execution::start_cluster() {
  resident_.push_back(spare_ ? std::move(spare_) : std::make_unique<Cluster>(machine_, launch_));
  // A sample is spread evenly, from the first block to the last.
  const std::uint64_t last = launch_.clusters().volume() - 1;
  const bool is_last = started_ == planned_ - 1;
  const std::uint64_t stride = is_last ? 1 : last / (planned_ - 1);
  std::uint64_t index = is_last ? last : stride * started_;
  if (schedule_.sampling.scattered) index += (started_ * 0x9E3779B97F4A7C15 >> 24) % stride;
  const bool descends = schedule_.order != Schedule::ascending;
  resident_.back()->start(descends ? last - index : index);
  launch_.yields_after_atomics = (++started_ < planned_ && descends) || schedule_.warps_cross;
}

// Runs a cluster until it ends, is paused, or has to wait for another.
Block::Status Execution::advance(Cluster& cluster) {
  for (;;) {
    const Block::Status status = cluster.run_round();
    if (status == Block::finished || status == Block::paused) return status;
    if (launch_.steps > launch_.budget.total) cluster.abort(Hazard::too_much_work);
    waits_ += status == Block::waiting;
    const std::uint64_t steps = launch_.steps - progress_at_ + waits_ * steps_per_wait;
    cluster.check_progress(steps, status == Block::waiting);
    if (status == Block::waiting && steps > launch_.budget.without_progress &&
        std::ranges::all_of(resident_, &Cluster::is_endless))
      cluster.abort(Hazard::starved, steps);
    report_progress();
    if (status == Block::waiting && launch_.sampled) throw Abort{Outcome::abandoned};
    if (status == Block::waiting) return status;
  }
}

// Going by the first block.
std::uint64_t Execution::sample_size() const {
  const protocol::Sampling& how = schedule_.sampling;
  if (schedule_.extent == Schedule::minimal_sample) return how.fewest;
  // One step of the tensor cores takes as long to simulate as hundreds of others.
  std::uint64_t multiply_adds = 0;
  for (std::size_t pc = 0; pc < launch_.executions.size(); ++pc)
    if (const MatrixOp* matrix = launch_.program->ops[pc].matrix)
      multiply_adds += launch_.executions[pc] * matrix->rows * matrix->columns * matrix->depth;
  const std::uint64_t steps = launch_.steps + multiply_adds / multiply_adds_in_a_step;
  if (planned_ <= how.cheap_steps / steps) return planned_;
  const bool is_long = multiply_adds / multiply_adds_in_a_step > how.steps / 4;
  return std::clamp(how.steps / steps,
                    is_long ? std::min<std::uint64_t>(how.fewest, 3) : how.fewest, how.most);
}

void Execution::retire(std::size_t slot) {
  spare_ = std::move(resident_[slot]);
  resident_.erase(resident_.begin() + std::ptrdiff_t(slot));
  progress_at_ = launch_.steps;
  waits_ = 0;
  launch_.blocks_run += launch_.cluster.volume();
  if (started_ == 1 && schedule_.extent != Schedule::whole_grid)
    planned_ = std::min(planned_, sample_size());
  launch_.sampled = planned_ < launch_.clusters().volume();
  if (launch_.steps > launch_.budget.total) spare_->abort(Hazard::too_much_work);
  report_progress();
  if (launch_.steps >= schedule_.sampling.cheap_steps &&
      launch_.blocks_run >=
          std::min(planned_, schedule_.sampling.fewest) * launch_.cluster.volume())
    check_size();
}

void Execution::check_size() const {
  const double foreseen = double(launch_.steps) / double(started_) * double(planned_);
  if (foreseen > double(launch_.budget.foreseen)) throw TooLarge{foreseen};
}

void Execution::report_progress() {
  if (launch_.steps - reported_at_ < steps_between_reports) return;
  reported_at_ = launch_.steps;
  machine_.report_progress(launch_, double(started_ - resident_.size()) / double(planned_));
}

Outcome run(Machine& machine, Launch& launch) {
  Execution execution(machine, launch);
  for (;;)
    if (const std::optional<Outcome> outcome = execution.resume()) return *outcome;
}

}  // namespace lab::sim
