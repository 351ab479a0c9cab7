#include "timing/machine_code.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace lab::timing {
namespace {

using sim::nowhere;
using sim::Op;

// Predicated code ran less often than its block, so the vote leans upwards.
template <class T>
T high_median(std::vector<T>& values) {
  const auto chosen = values.begin() + std::ptrdiff_t(values.size() * 2 / 3);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

std::vector<std::vector<std::uint32_t>> successors_in(const sim::Program& program) {
  std::vector<std::vector<std::uint32_t>> successors(program.ops.size());
  for (std::uint32_t pc = 0; pc < program.ops.size(); ++pc) {
    const Op& op = program.ops[pc];
    if (op.kind == Op::jump_table) successors[pc] = program.jump_tables[op.target];
    if (op.kind == Op::branch) successors[pc] = {op.target};
    const bool goes_on = op.kind < Op::branch || op.kind == Op::call || op.guarded;
    if (goes_on && pc + 1 < program.ops.size()) successors[pc].push_back(pc + 1);
  }
  return successors;
}

std::uint32_t target_of(std::span<const ptx::Sass> code, std::size_t at) {
  const auto target = std::uint64_t(std::int64_t(at) + 1 + code[at].jump());
  return target < code.size() ? std::uint32_t(target) : nowhere;
}

std::vector<std::vector<std::uint32_t>> successors_in(std::span<const ptx::Sass> code) {
  std::vector<std::vector<std::uint32_t>> successors(code.size());
  std::vector<bool> is_reached(code.size() + 1);
  std::uint32_t last_switch = nowhere;
  for (std::uint32_t at = 0; at < code.size(); ++at) {
    const Flow flow = flow_of(code[at]);
    // A switch keeps its targets elsewhere. They are the code after it that nothing else reaches.
    if (!is_reached[at] && last_switch != nowhere && code[at].ptx_line != 0)
      successors[last_switch].push_back(at);
    if (flow == Flow::indirect) last_switch = at;
    if (flow == Flow::branch && target_of(code, at) != nowhere)
      successors[at] = {target_of(code, at)};
    const bool goes_on = (flow != Flow::branch && flow != Flow::end) || code[at].has_condition();
    if (goes_on && at + 1 < code.size()) successors[at].push_back(at + 1);
    for (const std::uint32_t next : successors[at]) is_reached[next] = true;
  }
  return successors;
}

}  // namespace

const MachineCode& MachineCode::of(const sim::Program& program) {
  auto& code = program.shadow.get<MachineCode>();
  if (!code.first_ops_.empty()) return code;
  code.read_ops(program);
  code.assemble(program);
  if (code.instructions_.empty()) code.guess(program);
  code.claiming_order_.resize(code.blocks_.size());
  std::iota(code.claiming_order_.begin(), code.claiming_order_.end(), 0);
  std::ranges::stable_sort(code.claiming_order_, std::greater{}, [&](std::uint32_t block) {
    return std::pair(code.blocks_[block].depth, code.blocks_[block].copies);
  });
  code.last_claims_.resize(program.ops.size());
  for (const std::uint32_t block : code.claiming_order_)
    for (const Witness& claim : code.blocks_[block].claims) code.last_claims_[claim.op] = block;
  return code;
}

void MachineCode::read_ops(const sim::Program& program) {
  nesting_ = find_loops(successors_in(program));
  main_ops_.resize(program.ops.size());
  for (std::uint32_t pc = 0; pc < program.ops.size(); ++pc) {
    const bool goes_on = pc != 0 && program.ops[pc].ptx_line == program.ops[pc - 1].ptx_line;
    first_ops_.push_back(goes_on ? first_ops_.back() : pc);
    if (!goes_on || !program.ops[pc].is(Op::helper)) main_ops_[first_ops_.back()] = pc;
  }
}

// The assembler starts loads as early as it can, so they overlap up to a barrier, the end of a
// loop's turn, or an access that needs what one of them brings.
void MachineCode::guess(const sim::Program& program) {
  constexpr float usual_stall = 3;
  constexpr float shared_stall = 10;
  std::set<sim::Reg> awaited;
  for (std::uint32_t pc = 0; pc < program.ops.size(); ++pc) {
    const Op& op = program.ops[pc];
    const Unit unit = unit_of(op);
    const bool loads = unit >= Unit::local && !op.out.empty();
    const bool needs = std::ranges::any_of(op.in, [&](auto reg) { return awaited.contains(reg); });
    const bool loops = op.kind == Op::branch && op.target <= pc;
    const bool waits =
        (unit >= Unit::local && needs) || op.kind == Op::barrier || loops || op.kind == Op::exit;
    if (waits) awaited.clear();
    if (loads || (needs && !waits)) awaited.insert(op.out.begin(), op.out.end());
    const bool is_slow = unit == Unit::shared || unit == Unit::shuffle;
    instructions_.push_back({.op = first_ops_[pc],
                             .unit = unit,
                             .weight = unit == Unit::special ? 1 : op.weight,
                             .stall = op.weight * (is_slow ? shared_stall : usual_stall),
                             .sets = loads,
                             .awaits = waits,
                             .bytes = std::uint8_t(op.bytes()),
                             .block = pc});
    blocks_.push_back({.is_trusted = true, .witnesses = {{pc, 1}}});
  }
}

void MachineCode::assemble(const sim::Program& program) {
  std::span<const ptx::Sass> code = program.sass;
  // The section is padded, after a branch to itself.
  for (std::size_t at = 0; at < code.size(); ++at)
    if (flow_of(code[at]) == Flow::branch && target_of(code, at) == at &&
        std::ranges::all_of(code.subspan(at + 1),
                            [](const ptx::Sass& sass) { return unit_of(sass) == Unit::none; }))
      code = code.first(at);
  std::map<std::uint32_t, std::uint32_t> op_at;
  for (const std::uint32_t first : first_ops_) op_at.emplace(program.ops[first].ptx_line, first);
  std::vector<std::uint32_t> ops;
  for (const ptx::Sass& sass : code) {
    const auto found = op_at.find(sass.ptx_line);
    ops.push_back(found == op_at.end() ? nowhere : found->second);
  }
  if (std::ranges::count(ops, nowhere) == std::ssize(ops)) return;

  const auto successors = successors_in(code);
  const std::vector<Nesting> loops = find_loops(successors);
  std::set<std::uint32_t> starts{0, std::uint32_t(code.size())};
  for (std::uint32_t at = 0; at < code.size(); ++at) {
    if (flow_of(code[at]) == Flow::straight) continue;
    starts.insert(successors[at].begin(), successors[at].end());
    starts.insert(at + 1);
  }
  std::map<std::uint32_t, std::uint32_t> moved_to;
  for (auto start = starts.begin(); *start != code.size(); ++start) {
    const std::uint32_t last = *std::next(start) - 1;
    moved_to[*start] = std::uint32_t(instructions_.size());
    add_block(program, code.subspan(*start, last + 1 - *start),
              std::span(ops).subspan(*start, last + 1 - *start), loops[*start].depth);
    const std::uint32_t target = target_of(code, last);
    if (flow_of(code[last]) == Flow::branch && target == loops[last].header && target <= last)
      instructions_.back().loops_to = moved_to[target];
    if (flow_of(code[last]) != Flow::call || target == nowhere || code[target].ptx_line != 0)
      continue;
    // The assembler's own routines divide wide integers, or mend the rare cases of a float's.
    const std::uint32_t caller = instructions_.back().op;
    const Op& op = program.ops[main_ops_[caller]];
    blocks_.back().is_cold = op.type.is_float() || (op.opcode != "div" && op.opcode != "rem");
    for (std::size_t at = target; at < code.size() && flow_of(code[at]) != Flow::end; ++at)
      if (!blocks_.back().is_cold) add(program, code[at], caller);
  }
}

void MachineCode::add(const sim::Program& program, const ptx::Sass& sass, std::uint32_t op) {
  const Unit unit = unit_of(sass);
  const unsigned scoreboard = sass.result_scoreboard();
  instructions_.push_back(
      {.op = op,
       .unit = unit,
       .stall = float(std::max(sass.stall(), 1U)),
       .sets = std::uint8_t(scoreboard == ptx::Sass::no_scoreboard ? 0 : 1 << scoreboard),
       .awaits = std::uint8_t(sass.awaited_scoreboards()),
       .bytes = std::uint8_t(sass.access_bytes()),
       .merges_lanes = merges_lanes(sass),
       .is_spill = unit == Unit::local && !marks_a_copy(sass, program.ops[main_ops_[op]]),
       .block = std::uint32_t(blocks_.size() - 1)});
}

void MachineCode::add_block(const sim::Program& program, std::span<const ptx::Sass> code,
                            std::span<const std::uint32_t> ops, unsigned depth) {
  const auto outer = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                  [&](const Block& block) { return block.depth <= depth; });
  const auto follows = std::uint32_t(blocks_.rend() - outer - 1);
  Block& block = blocks_.emplace_back(Block{.depth = depth, .follows = follows});

  std::map<std::uint32_t, float> marks;
  std::uint32_t latest = instructions_.empty() ? 0 : instructions_.back().op;
  for (std::size_t i = 0; i < code.size(); ++i) {
    add(program, code[i], latest = ops[i] == nowhere ? latest : ops[i]);
    if (i > 0)
      instructions_.back().register_conflicts =
          std::uint8_t(register_conflicts(code[i], code[i - 1]));
    const Op& op = program.ops[main_ops_[latest]];
    if (ops[i] != nowhere && marks_a_copy(code[i], op))
      marks[latest] += op.matrix && !op.matrix->by_warpgroup ? 1 / std::max(op.weight, 1.0F) : 1;
  }
  // Each loop of the PTX may have been unrolled into this block by a factor of its own.
  std::map<std::uint32_t, std::vector<float>> seen;
  for (const auto& [op, copies] : marks) seen[nesting_[op].header].push_back(copies);
  std::map<std::uint32_t, float> unrolled;
  for (auto& [header, copies] : seen) {
    unrolled[header] = header == nowhere ? 1 : std::max(high_median(copies), 1.0F);
    block.copies = std::max(block.copies, unrolled[header]);
  }
  const auto witness = [&](std::uint32_t op) {
    return Witness{op, std::max(unrolled[nesting_[op].header], 1.0F)};
  };
  const auto is_trusted = [&](std::uint32_t op) {
    return nesting_[op].depth <= depth || witness(op).copies > 1;
  };
  for (const auto& [op, copies] : marks) block.claims.push_back(witness(op));
  for (const auto& [wants_trust, takes_guarded] :
       {std::pair{true, false}, {true, true}, {false, true}}) {
    for (std::size_t i = 0; i < code.size(); ++i)
      if (ops[i] != nowhere && (is_trusted(ops[i]) || !wants_trust) &&
          (takes_guarded || !code[i].is_guarded() || flow_of(code[i]) != Flow::straight))
        block.witnesses.push_back(witness(ops[i]));
    block.is_trusted = wants_trust;
    if (!block.witnesses.empty()) break;
  }
}

// Of one entry into the innermost loop around it, on average.
double MachineCode::turns_of(std::uint32_t op, std::span<const double> executions) const {
  const std::uint32_t header = nesting_[op].header;
  if (header == nowhere || header == 0) return 1;
  return executions[header] / std::max(executions[header - 1], 1.0);
}

std::vector<double> MachineCode::counts(std::span<const double> executions) const {
  std::vector<double> said;
  std::vector<double> claimed(blocks_.size());
  std::vector<double> counts(blocks_.size());
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = blocks_[i];
    said.clear();
    for (const auto& [op, copies] : block.witnesses) said.push_back(executions[op] / copies);
    if (block.is_cold || said.empty()) continue;
    counts[i] = claimed[i] = high_median(said);
    if (!block.is_trusted && block.follows != nowhere)
      counts[i] = std::min(counts[i], counts[block.follows]);
  }
  // The most unrolled version of a loop gets as many turns as it can take, and the others the rest.
  std::vector<double> unclaimed(executions.begin(), executions.end());
  for (const std::uint32_t i : claiming_order_) {
    const Block& block = blocks_[i];
    if (block.claims.empty() || counts[i] == 0) continue;
    said.clear();
    for (const auto& [op, copies] : block.claims) {
      if (executions[op] == 0) continue;
      said.push_back(unclaimed[op] / executions[op]);
      if (const double turns = turns_of(op, executions);
          copies > 1 && last_claims_[op] != i && turns >= 1)
        said.back() = std::floor(said.back() * turns / copies + 0.1) * copies / turns;
    }
    if (!said.empty()) counts[i] = std::min(counts[i], claimed[i] * high_median(said));
    for (const auto& [op, copies] : block.claims)
      unclaimed[op] = std::max(0.0, unclaimed[op] - counts[i] * copies);
  }
  return counts;
}

}  // namespace lab::timing
