#include "timing/demand.hpp"

#include <algorithm>
#include <cmath>

#include "timing/memory_costs.hpp"
#include "timing/stalls.hpp"

namespace lab::timing {
namespace {

using Instruction = MachineCode::Instruction;

double tensor_cycles(const sim::MatrixOp& matrix, const protocol::CardModel& card) {
  const double products = double(matrix.rows) * matrix.columns * matrix.depth;
  const double halves = sim::bits_of(matrix.a.number) / 16.0;
  if (matrix.by_warpgroup) return products * halves / card.wgmma_products_per_cycle;
  if (matrix.a.number == sim::Number::f64) return products / card.fp64_products_per_cycle;
  if (matrix.a.number == sim::Number::tf32) return products / card.tf32_products_per_cycle;
  return products * halves / card.mma_products_per_cycle;
}

void use_pipe(Usage& usage, Unit unit, double count, const protocol::CardModel& card) {
  usage[issue_slots] += count / sim::card::schedulers;
  switch (unit) {
    case Unit::fp32:
    case Unit::half: usage[fp32_pipe] += count * card.fp32; break;
    case Unit::wide_multiply: usage[multiply_pipe] += 2 * count * card.multiply; break;
    case Unit::multiply: usage[multiply_pipe] += count * card.multiply; break;
    case Unit::integer: usage[integer_pipe] += count * card.integer; break;
    case Unit::fp64: usage[fp64_pipe] += count * card.fp64; break;
    case Unit::special: usage[special_pipe] += count * card.special; break;
    case Unit::shuffle: usage[l1_data] += count * card.shuffle; break;
    case Unit::constant: usage[constant_cache] += count * card.constant_address; break;
    default: break;
  }
}

class Tally {
 public:
  Tally(const sim::Launch& launch, const Monitor& monitor, double magnify)
      : launch_(launch),
        program_(*launch.program),
        monitor_(monitor),
        card_(monitor.card()),
        code_(MachineCode::of(program_)),
        memory_(launch, monitor, magnify),
        scale_(launch.sample_scale() * magnify),
        executions_(launch.executions.begin(), launch.executions.end()),
        cost_at_(program_.ops.size(), sim::nowhere) {
    monitor.handoffs().leave_out_spinning(executions_, code_);
    for (double& executions : executions_) executions *= scale_;
    counts_ = code_.counts(executions_);
    Shape& shape = demand_.shape;
    shape.blocks = magnify * double(launch.grid.volume());
    shape.warps = std::ceil(launch.threads() / double(sim::warp_size));
    shape.resident = monitor.resident();
  }

  Demand finish() && {
    count_ops();
    count_instructions();
    time_warps();
    follow_slowest_warps();
    if (const Contention::Queue& queue = monitor_.atomics(); queue.cycles > 0)
      cost_of(queue.op).usage[atomic_queue] = queue.cycles * scale_;
    Handoffs::Result& handoffs = demand_.shape.handoffs = monitor_.handoffs().result();
    handoffs.op = code_.first_op(handoffs.op);
    for (double* figure : {&handoffs.chain_cycles, &handoffs.chain_links, &handoffs.turns,
                           &handoffs.turns_nearby, &handoffs.held_cycles, &handoffs.look_backs,
                           &handoffs.look_back_cycles, &handoffs.meetings})
      *figure *= scale_;
    demand_.shape.idle_cycles = double(launch_.longest_clock_wait);
    double rounds = 0;
    for (const Cost& cost : demand_.costs) {
      rounds += cost.rounds;
      demand_.total += cost.usage;
      demand_.memory_bytes += cost.memory_bytes;
    }
    demand_.shape.rounds_in_step =
        std::max(1.0, rounds / all_warps() / (1 + demand_.shape.barriers));
    return std::move(demand_);
  }

 private:
  double all_warps() const { return demand_.shape.blocks * demand_.shape.warps; }

  Cost& cost_of(std::size_t op) {
    const std::uint32_t first = code_.first_op(op);
    if (cost_at_[first] == sim::nowhere) {
      cost_at_[first] = std::uint32_t(demand_.costs.size());
      const double lanes = double(launch_.executions[first]) * sim::warp_size;
      demand_.costs.push_back(
          {.op = first,
           .usage = {},
           .of_spills = {},
           .executions = executions_[first],
           .active_share = lanes == 0 ? 1 : 1 - double(launch_.absent_lanes[first]) / lanes});
    }
    return demand_.costs[cost_at_[first]];
  }

  void count_ops() {
    for (std::size_t pc = 0; pc < executions_.size(); ++pc) {
      if (executions_[pc] == 0) continue;
      const sim::Op& op = program_.ops[pc];
      Cost& cost = cost_of(pc);
      if (op.kind == sim::Op::barrier) demand_.shape.barriers += executions_[pc] / all_warps();
      if (op.matrix && op.matrix->depth != 0) {
        cost.usage[tensor_pipe] += executions_[pc] * tensor_cycles(*op.matrix, card_);
        demand_.flops[2] +=
            2 * executions_[pc] * op.matrix->rows * op.matrix->columns * op.matrix->depth;
      } else if (op.type.is_float() && op.is(sim::Op::real_result) && op.opcode != "cvt") {
        const double each =
            (op.opcode == "fma" || op.opcode == "mad" ? 2 : 1) * (op.type.pair ? 2 : 1);
        demand_.flops[op.type.size == 8] +=
            each * executions_[pc] * sim::warp_size * cost.active_share;
      }
    }
  }

  // A constant's load bears the line of its use, so this is known only for the whole kernel.
  double uniform_share() const {
    double loads = 0;
    for (const Cost& cost : demand_.costs)
      if (const Traffic* traffic = monitor_.traffic(cost.op); traffic && traffic->constant.count)
        loads += cost.executions;
    double by_ldc = 0;
    for (const Instruction& instruction : code_.instructions())
      if (instruction.unit == Unit::constant)
        by_ldc += counts_[instruction.block] * instruction.weight;
    return by_ldc < loads ? 1 - by_ldc / loads : 0;
  }

  void count_instructions() {
    std::vector<Accesses> accesses(demand_.costs.size());
    for (const Instruction& instruction : code_.instructions()) {
      const double count = counts_[instruction.block] * instruction.weight;
      if (count == 0) continue;
      use_pipe(cost_of(instruction.op).usage, instruction.unit, count, card_);
      cost_of(instruction.op).usage[issue_slots] +=
          count * instruction.register_conflicts * card_.register_conflict;
      accesses.resize(demand_.costs.size());
      Accesses& made = accesses[cost_at_[instruction.op]];
      made.merges_lanes |= instruction.merges_lanes;
      made.retries |= instruction.loops_to != sim::nowhere;
      made.returns |= instruction.unit == Unit::global && instruction.sets != 0;
      if (instruction.unit == Unit::shared) {
        made.shared += count;
        made.shared_bytes = std::max<unsigned>(made.shared_bytes, instruction.bytes);
      } else if (instruction.unit >= Unit::local && !instruction.is_spill) {
        made.cached += count;
        made.cached_words += count * instruction.bytes / 4;
      }
    }
    latencies_.resize(demand_.costs.size());
    const double uniform = uniform_share();
    for (std::size_t i = 0; i < demand_.costs.size(); ++i) {
      Cost& cost = demand_.costs[i];
      const sim::Op& op = program_.ops[code_.main_op(cost.op)];
      accesses[i].uniform_share = uniform;
      accesses[i].is_plain =
          op.space != ptx::Space::generic && (op.opcode == "ld" || op.opcode == "st");
      if (const Traffic* traffic = monitor_.traffic(cost.op))
        latencies_[i] = memory_.add(cost, *traffic, accesses[i]);
    }
  }

  void time_warps() {
    const std::vector<Instruction>& code = code_.instructions();
    const Shape& shape = demand_.shape;
    const double frames = double(program_.spill_bytes) * launch_.threads() *
                          std::min(shape.resident, std::ceil(shape.blocks / card_.multiprocessors));
    const double missed_share = std::max(0.0, 1 - monitor_.l1_bytes() / std::max(frames, 1.0));
    Schedule schedule = usual_schedule(code_, card_, shape.warps);
    std::vector<double> near = schedule.latencies;
    for (std::size_t i = 0; i < code.size(); ++i) {
      const double count = counts_[code[i].block];
      if (count == 0) continue;
      Cost& cost = cost_of(code[i].op);
      cost.usage[own_work] += schedule.delays[i] * count;
      Latency latency = latencies_[cost_at_[code[i].op]];
      if (code[i].is_spill) {
        latency =
            memory_.add_spill(cost, count * code[i].bytes / 4, code[i].sets == 0, missed_share);
        cost.of_spills[issue_slots] += count / sim::card::schedulers;
      }
      if (latency.cycles == 0 || (code[i].unit < Unit::shared && code[i].unit != Unit::constant))
        continue;
      schedule.latencies[i] = latency.cycles;
      near[i] = latency.near_cycles;
    }
    for (const Stall& stall : find_stalls(code_, counts_, schedule)) {
      const Instruction& cause = code[stall.cause];
      const double latency = schedule.latencies[stall.cause];
      const Resource kind = latency > 2 * near[stall.cause] ? memory_waits : own_work;
      Cost& cost = cost_of(cause.op);
      cost.usage[kind] += stall.cycles;
      if (cause.is_spill) cost.of_spills[kind] += stall.cycles;
      if (cause.unit == Unit::global) cost.rounds += stall.cycles / latency;
    }
  }

  double latency_of_copies() const {
    double slowest = 0;
    for (std::size_t i = 0; i < latencies_.size(); ++i)
      if (const Traffic* traffic = monitor_.traffic(demand_.costs[i].op);
          traffic && traffic->cached.is_asynchronous)
        slowest = std::max(slowest, latencies_[i].cycles);
    return slowest;
  }

  // So far, the times are of all warps together. Their own clocks say what share the slowest had.
  void follow_slowest_warps() {
    const Clocks::Result& clocks = monitor_.clocks();
    Shape& shape = demand_.shape;
    const double copy_scale = scale_ * latency_of_copies() / nominal_latency;
    sim::Cycles all;
    for (std::size_t pc = 0; pc < executions_.size(); ++pc) {
      if (executions_[pc] == 0) continue;
      all += {launch_.op_cycles[pc].busy * executions_[pc],
              launch_.op_cycles[pc].waiting * executions_[pc] + clocks.behind_copies[pc] * scale_};
      cost_of(pc).usage[memory_waits] += clocks.behind_copies[pc] * copy_scale;
    }
    const auto share = [&](double critical, double sum) {
      return std::clamp(sum > 0 ? critical * scale_ / sum : 0, 1 / shape.warps, 1.0);
    };
    const double of_work = share(clocks.critical.busy, all.busy);
    const double of_waits = share(clocks.critical.waiting, all.waiting);
    for (Cost& cost : demand_.costs) {
      for (Usage* usage : {&cost.usage, &cost.of_spills}) {
        (*usage)[own_work] *= of_work;
        (*usage)[memory_waits] *= of_waits;
      }
    }
    if (clocks.critical.total() == 0) return;
    shape.imbalance = share(clocks.critical.total(), all.total()) * shape.warps;
    if (scale_ == 1) shape.crowding = monitor_.crowding();
    shape.longest_share = clocks.longest * double(launch_.blocks_run) / clocks.critical.total();
  }

  const sim::Launch& launch_;
  const sim::Program& program_;
  const Monitor& monitor_;
  const protocol::CardModel& card_;
  const MachineCode& code_;
  MemoryCosts memory_;
  double scale_;
  std::vector<double> executions_;
  std::vector<double> counts_;
  std::vector<std::uint32_t> cost_at_;  // By op.
  std::vector<Latency> latencies_;      // By cost.
  Demand demand_;
};

}  // namespace

Usage& Usage::operator+=(const Usage& more) {
  for (std::size_t i = 0; i < size(); ++i) (*this)[i] += more[i];
  return *this;
}

Usage Usage::operator*(double factor) const {
  Usage product = *this;
  for (double& cycles : product) cycles *= factor;
  return product;
}

Demand demand_of(const sim::Launch& launch, const Monitor& monitor, double magnify) {
  return Tally(launch, monitor, magnify).finish();
}

}  // namespace lab::timing
