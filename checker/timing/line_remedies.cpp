// Changes to what some lines of a kernel do.
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>

#include "timing/remedies.hpp"

namespace lab::timing {
namespace {

using protocol::Remedy;
using sim::Op;
using Figures = std::map<std::string, double>;
using Change = std::function<std::optional<Usage>(const Cost&, const Op&)>;

Usage scaled(Usage usage, std::initializer_list<Resource> resources, double factor) {
  for (const Resource resource : resources) usage[resource] *= factor;
  return usage;
}

Usage with_less_arithmetic(const Usage& usage, double factor) {
  return scaled(
      usage,
      {issue_slots, fp32_pipe, integer_pipe, multiply_pipe, fp64_pipe, special_pipe, own_work},
      factor);
}

// The innermost that is in the kernel's own file.
sim::SourceLine own_line(const sim::Program& program, const Op& op) {
  const auto& lines = program.sources[op.source].lines;
  if (lines.empty()) return {};
  return *std::ranges::find(lines, lines.back().first, &sim::SourceLine::first);
}

// Whether what it loads decides where it loads next.
bool chases(const sim::Program& program, const Op& load) {
  std::set<sim::Reg> derived(load.out.begin(), load.out.end());
  for (int pass = 0; pass < 2; ++pass)
    for (const Op& op : program.ops)
      if (op.routine == load.routine &&
          std::ranges::any_of(op.in, [&](sim::Reg reg) { return derived.contains(reg); }))
        derived.insert(op.out.begin(), op.out.end());
  return !load.in.empty() && derived.contains(load.in[0]);
}

class Lines {
 public:
  explicit Lines(Trials& trials) : trials_(trials), blame_(trials.demand, trials.estimate) {}

  // Makes the change wherever it applies, and names the line where that saves most.
  void attempt(
      Remedy::Kind kind, const Change& change,
      const std::function<Figures(const Cost&)>& figures = [](const Cost&) { return Figures{}; }) {
    struct Saving {
      double us = 0;
      double largest = 0;
      const Cost* cost = nullptr;
    };
    std::map<sim::SourceLine, Saving> savings;
    Usage total = trials_.demand.total;
    for (const Cost& cost : trials_.demand.costs) {
      const std::optional<Usage> after = change(cost, trials_.op_of(cost));
      if (!after) continue;
      Cost saved = cost;
      saved.usage += *after * -1;
      total += saved.usage * -1;
      double us = 0;
      for (const double part : blame_.of(saved)) us += part;
      Saving& saving = savings[own_line(*trials_.launch.program, trials_.op_of(cost))];
      saving.us += us;
      if (!saving.cost || us > saving.largest) saving = {saving.us, us, &cost};
    }
    if (savings.empty()) return;
    const Saving best = std::ranges::max_element(savings, {}, [](const auto& line) {
                          return line.second.us;
                        })->second;
    Remedy remedy{
        .kind = kind, .site = trials_.site_of(best.cost->op), .figures = figures(*best.cost)};
    remedy.figures["lines"] = double(std::ranges::count_if(
        savings, [&](const auto& line) { return line.second.us >= best.us / 5; }));
    for (double& cycles : total) cycles = std::max(cycles, 0.0);
    trials_.add(std::move(remedy), trials_.demand.shape, total);
  }

  void try_global_memory() {
    for (const auto& [remedy, kind] :
         {std::pair{Remedy::coalesce_loads, Op::load}, {Remedy::coalesce_stores, Op::store}})
      attempt(
          remedy,
          [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
            if (op.kind != kind || cost.is_local || cost.sectors < 1.5 * cost.needed_sectors + 1)
              return {};
            const double needed = cost.needed_sectors / cost.sectors;
            return scaled(
                scaled(cost.usage, {l1_data, port_in, port_out, l2_requests, l2_replies}, needed),
                {memory_bus}, cost.needed_memory_share);
          },
          [](const Cost& cost) {
            return Figures{{"sectors", cost.sectors}, {"needed", cost.needed_sectors}};
          });
    if (trials_.launch.program->shared.empty())
      attempt(
          Remedy::reuse_loads,
          [](const Cost& cost, const Op&) -> std::optional<Usage> {
            if (cost.reuse < 4 || cost.sectors > 2 * cost.needed_sectors + 1) return {};
            return scaled(scaled(cost.usage,
                                 {port_in, port_out, l2_requests, l2_replies, memory_waits}, 0.25),
                          {l1_data, issue_slots}, 0.5);
          },
          [](const Cost& cost) { return Figures{{"times", cost.reuse}}; });
    attempt(
        Remedy::fewer_atomics,
        [](const Cost& cost, const Op&) -> std::optional<Usage> {
          if (cost.usage[atomic_queue] <= cost.usage[l2_requests]) return {};
          return scaled(cost.usage, {atomic_queue, l2_requests, l2_replies, port_out},
                        1.0 / sim::warp_size);
        },
        [](const Cost& cost) {
          return Figures{{"count", cost.executions * cost.active_share * sim::warp_size}};
        });
    try_loads_together();
  }

  void try_on_chip_memory() {
    attempt(
        Remedy::bank_conflicts,
        [](const Cost& cost, const Op&) -> std::optional<Usage> {
          if (cost.conflicts < 0.5) return {};
          Usage after = scaled(cost.usage, {l1_data}, 1 - cost.conflicts / cost.passes);
          return scaled(after, {own_work}, 1 / (1 + cost.conflicts / 12));
        },
        [](const Cost& cost) {
          return Figures{{"passes", cost.passes}, {"needed", cost.passes - cost.conflicts}};
        });
    const auto one_turn = [](const Cost& cost) {
      return scaled(cost.usage, {l1_data, constant_cache, own_work}, 1 / cost.turns);
    };
    const auto turns = [](const Cost& cost) { return Figures{{"turns", cost.turns}}; };
    attempt(
        Remedy::shared_atomics,
        [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
          if (op.kind != Op::atomic || cost.turns <= 1.5 * cost.passes) return {};
          return one_turn(cost);
        },
        turns);
    attempt(
        Remedy::uniform_constants,
        [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
          if (op.kind != Op::load || cost.turns < 2) return {};
          Usage after = one_turn(cost);
          after[l1_data] += 3 * cost.executions;
          return after;
        },
        turns);
    attempt(Remedy::local_array, [](const Cost& cost, const Op&) -> std::optional<Usage> {
      if (!cost.is_local) return {};
      return scaled(
          scaled(cost.usage, {port_in, port_out, l2_requests, l2_replies, memory_bus, memory_waits},
                 0),
          {l1_data}, std::min(1.0, 4 / cost.sectors));
    });
    attempt(
        Remedy::spills,
        [](const Cost& cost, const Op&) -> std::optional<Usage> {
          if (cost.of_spills[l1_data] == 0) return {};
          return Usage(cost.usage) += cost.of_spills * -1;
        },
        [&](const Cost&) {
          const sim::Program& program = *trials_.launch.program;
          return Figures{{"registers", program.registers}};
        });
    try_shared_reuse();
  }

  void try_arithmetic() {
    // Doubles that the data does not ask for are most often an accident.
    const bool keeps_doubles = std::ranges::any_of(trials_.launch.program->ops, [](const Op& op) {
      return op.is_visible_access() && op.type.is_float() && op.type.size == 8;
    });
    attempt(keeps_doubles ? Remedy::single_precision : Remedy::stray_doubles,
            [](const Cost& cost, const Op& op) -> std::optional<Usage> {
              const auto is_double = [](ptx::Type type) {
                return type.is_float() && type.size == 8;
              };
              if (op.opcode == "cvt" && op.type.is_float() && op.source_type.is_float() &&
                  (is_double(op.type) || is_double(op.source_type)))
                return Usage{};
              if (cost.usage[fp64_pipe] == 0) return {};
              Usage after = scaled(with_less_arithmetic(cost.usage, 0.6), {fp64_pipe}, 0);
              after[fp32_pipe] = after[issue_slots];
              return after;
            });
    for (const auto& [remedy, of_floats] :
         {std::pair{Remedy::division, false}, {Remedy::fast_math, true}})
      attempt(
          remedy,
          [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
            const bool divides = op.opcode == "div" || op.opcode == "rem" || op.opcode == "sqrt" ||
                                 op.opcode == "rcp";
            if (!divides || op.type.is_float() != of_floats || (of_floats && op.type.size == 8) ||
                instructions(cost) < 6)
              return {};
            Usage after = with_less_arithmetic(cost.usage, 2 / instructions(cost));
            after[special_pipe] = of_floats ? cost.usage[special_pipe] : 0;
            return after;
          },
          [](const Cost& cost) { return Figures{{"instructions", instructions(cost)}}; });
    if (trials_.launch.threads() >= sim::warp_size)
      attempt(
          Remedy::divergence,
          [](const Cost& cost, const Op&) -> std::optional<Usage> {
            if (cost.active_share > 0.6 || cost.executions == 0) return {};
            return scaled(scaled(with_less_arithmetic(cost.usage, cost.active_share), {l1_data},
                                 cost.conflicts == 0 ? cost.active_share : 1),
                          {own_work}, 1 / cost.active_share);
          },
          [](const Cost& cost) { return Figures{{"lanes", cost.active_share * sim::warp_size}}; });
  }

  void try_uneven_work() {
    const Demand& demand = trials_.demand;
    const double spread = std::max(demand.shape.imbalance, demand.shape.longest_share);
    if (spread < 1.5) return;
    Shape shape = demand.shape;
    shape.longest_share = 1;
    const Cost& slowest = *std::ranges::max_element(demand.costs, {}, [](const Cost& cost) {
      return cost.usage[own_work] + cost.usage[memory_waits];
    });
    trials_.add({.kind = Remedy::even_work,
                 .site = trials_.site_of(slowest.op),
                 .figures = {{"times", spread}}},
                shape, scaled(demand.total, {own_work, memory_waits}, 1 / shape.imbalance));
  }

  // Where there is no flaw to mend, only less work helps.
  void try_less_work() {
    const std::vector<Cost>& costs = trials_.demand.costs;
    if (protocol::tightest(trials_.estimate.limits) == protocol::Limit::memory)
      return attempt(
          Remedy::fewer_bytes,
          [](const Cost& cost, const Op&) -> std::optional<Usage> {
            if (cost.memory_bytes == 0) return {};
            return cost.usage * 0.5;
          },
          [&](const Cost&) { return Figures{{"megabytes", trials_.demand.memory_bytes / 1e6}}; });
    const sim::Program& program = *trials_.launch.program;
    std::map<sim::SourceLine, std::pair<double, double>> sums;  // Time, and instructions.
    for (const Cost& cost : costs) {
      auto& [us, slots] = sums[own_line(program, trials_.op_of(cost))];
      for (const double part : blame_.of(cost)) us += part;
      slots += cost.usage[issue_slots];
    }
    const auto& [line, sum] =
        *std::ranges::max_element(sums, {}, [](const auto& entry) { return entry.second; });
    const sim::SourceLine costliest = line;
    const double each = sum.second * sim::card::schedulers /
                        (trials_.demand.shape.blocks * trials_.demand.shape.warps);
    attempt(
        Remedy::less_work,
        [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
          if (own_line(program, op) != costliest) return {};
          return cost.usage * 0.5;
        },
        [&](const Cost&) { return Figures{{"instructions", each}}; });
  }

 private:
  static double instructions(const Cost& cost) {
    return cost.executions == 0 ? 0
                                : cost.usage[issue_slots] * sim::card::schedulers / cost.executions;
  }

  void try_loads_together() {
    double rounds = 0;
    double loads = 0;
    for (const Cost& cost : trials_.demand.costs) {
      rounds += cost.rounds;
      loads += cost.loaded_bytes > 0 ? cost.executions : 0;
    }
    const double warps = trials_.demand.shape.blocks * trials_.demand.shape.warps;
    if (rounds < 2.5 * warps || loads > 4.5 * rounds) return;
    const double least = trials_.demand.total[memory_waits] / 50;
    attempt(
        Remedy::loads_together,
        [&](const Cost& cost, const Op& op) -> std::optional<Usage> {
          if (cost.loaded_bytes == 0 || op.is_strong() || cost.usage[memory_waits] <= least ||
              chases(*trials_.launch.program, op))
            return {};
          return scaled(cost.usage, {memory_waits}, std::max(1.0 / 3, warps / rounds));
        },
        [&](const Cost&) {
          return Figures{{"waits", rounds / warps}, {"loads", std::max(1.0, loads / rounds)}};
        });
  }

  void try_shared_reuse() {
    double loads = 0;
    double stores = 0;
    for (const Cost& cost : trials_.demand.costs)
      if (const Op& op = trials_.op_of(cost); cost.passes > 0)
        (op.kind == Op::load ? loads : stores) += cost.executions * op.bytes();
    // A thread that already does several multiply-adds for each word has its patch of outputs.
    const double products = trials_.demand.flops[0] / 2 / sim::warp_size;
    if (loads < 4 * stores || products > 1.5 * loads / 4) return;
    attempt(
        Remedy::reuse_shared,
        [](const Cost& cost, const Op& op) -> std::optional<Usage> {
          if (cost.passes == 0 || op.kind != Op::load) return {};
          return cost.usage * 0.5;
        },
        [&](const Cost&) { return Figures{{"times", loads / std::max(stores, 1.0)}}; });
  }

  Trials& trials_;
  Blame blame_;
};

}  // namespace

void try_other_lines(Trials& trials) {
  Lines lines(trials);
  lines.try_global_memory();
  lines.try_on_chip_memory();
  lines.try_arithmetic();
  lines.try_uneven_work();
  if (trials.found.empty()) lines.try_less_work();
}

}  // namespace lab::timing
