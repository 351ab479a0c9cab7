#include "timing/stalls.hpp"

#include <algorithm>
#include <cmath>

namespace lab::timing {
namespace {

// Goes through the code once, on behalf of all executions. So the time between an instruction and
// a later one is what all warps spend between them, shared among the first's executions.
class Walk {
 public:
  Walk(const MachineCode& code, std::span<const double> counts, std::span<const double> latencies)
      : code_(code.instructions()), counts_(counts), latencies_(latencies), spent_(code_.size()) {}

  void step(std::uint32_t at, double delay) {
    if (count(at) == 0) return;
    if (code_[at].awaits != 0) wait(at, pending_, now_);
    if (code_[at].sets != 0) pending_.push_back({at, now_});
    spent_[at] += delay * count(at);
    now_ += delay * count(at);
    if (code_[at].loops_to != sim::nowhere) go_round(code_[at].loops_to, at);
  }

  std::vector<Stall> stalls;

 private:
  struct Result {
    std::uint32_t of;
    double started;
  };

  double count(std::uint32_t at) const { return counts_[code_[at].block]; }

  void wait(std::uint32_t at, std::vector<Result>& pending, double& now) {
    std::erase_if(pending, [&](const Result& result) {
      const double executions = count(result.of);
      const double missing = latencies_[result.of] - (now - result.started) / executions;
      if (missing <= 0) return true;
      if ((code_[result.of].sets & code_[at].awaits) == 0) return false;
      const double cycles = missing * std::min(executions, count(at));
      stalls.push_back({at, result.of, cycles});
      spent_[at] += cycles;
      now += cycles;
      return count(at) >= executions;
    });
  }

  // What one turn of a loop starts, the next may wait for.
  void go_round(std::uint32_t first, std::uint32_t last) {
    std::vector<Result> carried = pending_;
    std::erase_if(carried, [&](const Result& result) { return result.of < first; });
    std::erase_if(pending_, [&](const Result& result) { return result.of >= first; });
    double now = now_;
    for (std::uint32_t at = first; at <= last && !carried.empty(); ++at) {
      const double known = spent_[at];
      now += known;
      if (count(at) != 0 && code_[at].awaits != 0) wait(at, carried, now);
      now_ += spent_[at] - known;
    }
  }

  const std::vector<MachineCode::Instruction>& code_;
  std::span<const double> counts_;
  std::span<const double> latencies_;
  std::vector<double> spent_;
  std::vector<Result> pending_;
  double now_ = 0;
};

struct NominalCycles {
  std::vector<sim::Cycles> by_op;
};

double usual_latency(Unit unit, const protocol::CardModel& card) {
  switch (unit) {
    case Unit::global: return nominal_latency;
    case Unit::local: return card.l1_latency;
    case Unit::shared: return card.shared_latency;
    case Unit::shuffle: return card.shuffle_latency;
    case Unit::system:
    case Unit::constant: return card.constant_latency;
    case Unit::copy:
    case Unit::none: return 0;
    default: return card.special_latency;
  }
}

}  // namespace

Schedule usual_schedule(const MachineCode& code, const protocol::CardModel& card, double warps) {
  Schedule schedule;
  bool has_stored = false;
  for (const MachineCode::Instruction& instruction : code.instructions()) {
    double delay = instruction.stall;
    if (instruction.unit == Unit::global) has_stored = instruction.sets == 0;
    if (instruction.unit == Unit::barrier)
      delay = card.barrier_latency + card.barrier_per_warp * warps;
    if (instruction.unit == Unit::fence)
      delay = has_stored ? card.store_fence_latency : card.fence_latency;
    schedule.delays.push_back(delay);
    schedule.latencies.push_back(usual_latency(instruction.unit, card));
  }
  return schedule;
}

std::vector<Stall> find_stalls(const MachineCode& code, std::span<const double> counts,
                               const Schedule& schedule) {
  Walk walk(code, counts, schedule.latencies);
  for (std::uint32_t at = 0; at < schedule.delays.size(); ++at) walk.step(at, schedule.delays[at]);
  return std::move(walk.stalls);
}

const std::vector<sim::Cycles>& nominal_cycles(const sim::Program& program,
                                               const protocol::CardModel& card) {
  constexpr double usual_turns = 16;
  constexpr double usual_warps = 8;
  std::vector<sim::Cycles>& cycles = program.shadow.get<NominalCycles>().by_op;
  if (!cycles.empty()) return cycles;
  const MachineCode& code = MachineCode::of(program);
  const auto& instructions = code.instructions();
  std::vector<double> executions(program.ops.size());
  for (std::size_t pc = 0; pc < executions.size(); ++pc)
    executions[pc] = std::pow(usual_turns, std::min(code.nesting(pc).depth, 8U));
  const std::vector<double> counts = code.counts(executions);
  const Schedule schedule = usual_schedule(code, card, usual_warps);
  cycles.resize(program.ops.size());
  for (std::size_t i = 0; i < instructions.size(); ++i)
    cycles[instructions[i].op].busy +=
        schedule.delays[i] * counts[instructions[i].block] / executions[instructions[i].op];
  for (const Stall& stall : find_stalls(code, counts, schedule)) {
    const std::uint32_t cause = instructions[stall.cause].op;
    const std::uint32_t op = executions[instructions[stall.at].op] == executions[cause]
                                 ? instructions[stall.at].op
                                 : cause;
    (instructions[stall.cause].unit == Unit::global ? cycles[op].waiting : cycles[op].busy) +=
        stall.cycles / executions[op];
  }
  return cycles;
}

}  // namespace lab::timing
