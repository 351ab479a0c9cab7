#include "simulator/launch.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "protocol/card.hpp"
#include "simulator/block.hpp"
#include "simulator/observer.hpp"

namespace lab::sim {
namespace {

using protocol::Sampling;
using protocol::Schedule;

constexpr std::uint64_t steps_per_wait = 30;  // Changing blocks takes as long as this many.

// Starts blocks in order, and each runs to its end unless it waits for another one.
class Grid {
 public:
  Grid(Machine& machine, Launch& launch)
      : machine_(machine), launch_(launch), planned_(launch.grid.volume()) {}

  void run() {
    const std::size_t capacity =
        std::size_t{card::multiprocessors} * launch_.blocks_per_multiprocessor;
    // In a larger grid, a block may rightly wait for an earlier one, as those of CUB's scan do.
    if (planned_ > capacity) launch_.schedule.order = Schedule::ascending;
    for (std::size_t turn = 0; started_ < planned_ || !resident_.empty(); ++turn) {
      const bool others_had_a_turn = turn >= resident_.size();
      if (others_had_a_turn) turn = 0;
      if (started_ == planned_ && launch_.schedule.order == Schedule::overtaking) {
        launch_.schedule.order = Schedule::descending;
        std::ranges::reverse(resident_);
        turn = 0;
      }
      if (started_ < planned_ && resident_.size() < capacity) {
        turn = resident_.size();
        start_block();
      }
      if (advance(*resident_[turn])) retire(turn--);
    }
  }

 private:
  void start_block() {
    if (spare_)
      resident_.push_back(std::move(spare_));
    else
      resident_.push_back(std::make_unique<Block>(machine_, launch_));
    // A sample is spread evenly, from the first block to the last.
    const std::uint64_t last = launch_.grid.volume() - 1;
    const bool is_last = started_ == planned_ - 1;
    const std::uint64_t stride = is_last ? 1 : last / (planned_ - 1);
    std::uint64_t index = is_last ? last : stride * started_;
    if (launch_.schedule.sampling.scattered)
      index += (started_ * 0x9E3779B97F4A7C15 >> 24) % stride;
    resident_.back()->start((launch_.schedule.order != Schedule::ascending) ? last - index : index);
    launch_.pausing = ++started_ < planned_ && (launch_.schedule.order != Schedule::ascending);
  }

  // Runs a block until it ends (true) or has to wait for another block.
  bool advance(Block& block) {
    for (;;) {
      const Block::Status status = block.run_round();
      if (status == Block::finished) return true;
      if (launch_.steps > launch_.budget.total) block.abort(Hazard::too_much_work, Outcome::stuck);
      waits_ += status == Block::waiting;
      if (launch_.steps - progress_at_ + waits_ * steps_per_wait > launch_.budget.without_progress)
        block.abort(status == Block::waiting ? Hazard::starved : Hazard::endless, Outcome::stuck);
      if (status == Block::waiting && launch_.sampled) throw Abort{Outcome::abandoned};
      if (status == Block::waiting) return false;
    }
  }

  // Going by the first block.
  std::uint64_t sample_size() const {
    const Sampling& how = launch_.schedule.sampling;
    if (launch_.schedule.extent == Schedule::minimal_sample) return how.fewest;
    if (planned_ <= how.cheap_steps / launch_.steps) return planned_;
    return std::clamp(how.steps / launch_.steps, how.fewest, how.most);
  }

  void retire(std::size_t slot) {
    spare_ = std::move(resident_[slot]);
    resident_.erase(resident_.begin() + std::ptrdiff_t(slot));
    progress_at_ = launch_.steps;
    waits_ = 0;
    if (++launch_.blocks_run == 1 && started_ == 1 &&
        launch_.schedule.extent != Schedule::whole_grid)
      planned_ = std::min(planned_, sample_size());
    launch_.sampled = planned_ < launch_.grid.volume();
    if (launch_.steps > launch_.budget.total) spare_->abort(Hazard::too_much_work, Outcome::stuck);
    if (launch_.steps < launch_.schedule.sampling.cheap_steps ||
        launch_.blocks_run < std::min(planned_, launch_.schedule.sampling.fewest))
      return;
    const double foreseen = double(launch_.steps) / double(started_) * double(planned_);
    if (foreseen > double(launch_.budget.foreseen)) throw TooLarge{foreseen};
  }

  Machine& machine_;
  Launch& launch_;
  std::uint64_t planned_;
  std::uint64_t started_ = 0;
  std::uint64_t progress_at_ = 0;
  std::uint64_t waits_ = 0;
  std::vector<std::unique_ptr<Block>> resident_;
  std::unique_ptr<Block> spare_;  // Reusing a block keeps its memory in the host's cache.
};

}  // namespace

Outcome run(Machine& machine, Launch& launch) {
  launch.executions.assign(launch.program->ops.size(), 0);
  std::ranges::copy(launch.arguments, launch.program->parameter_space->data);
  machine.notify(&Observer::on_launch, launch);
  Outcome outcome = Outcome::completed;
  try {
    Grid(machine, launch).run();
  } catch (const Abort& abort) {
    outcome = abort.outcome;
  }
  machine.notify(&Observer::on_launch_end, launch);
  return outcome;
}

}  // namespace lab::sim
