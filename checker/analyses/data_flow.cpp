#include "analyses/data_flow.hpp"

#include <algorithm>

namespace lab::analyses {
namespace {

using sim::Op;

std::uint64_t register_place(const Op& op, sim::Reg reg) {
  return std::uint64_t{op.routine} << 33 | reg;
}

// Above a routine's own frame lies that of the call which it is about to make, or has just made.
std::uint64_t parameter_place(const sim::Program& program, const Op* op) {
  std::uint64_t routine = op->routine;
  auto offset = std::uint32_t(op->offset);
  if (const std::uint32_t frame = program.routines[routine].frame_bytes; offset >= frame) {
    const std::ptrdiff_t step = op->kind == Op::store ? 1 : -1;
    while (op->kind != Op::call && op->kind != Op::system && op != &program.ops.front() &&
           op != &program.ops.back())
      op += step;
    routine = op->target;
    offset -= frame;
  }
  return (routine << 1 | 1) << 32 | offset;
}

}  // namespace

bool Use::only_moves() const {
  return input != guard && (op->kind == Op::copy || (op->is(Op::parameter) && input != 0));
}

bool Use::computes() const {
  return only_moves() || (input != guard && (op->kind <= Op::test || op->kind == Op::collective ||
                                             (op->kind == Op::barrier && input == 2)));
}

bool Use::is_member_mask() const {
  return (op->kind == Op::collective || op->kind == Op::warp_sync) && input + 1 == op->in.size();
}

const DataFlow& DataFlow::of(const sim::Program& program) {
  auto& flow = program.shadow.get<DataFlow>();
  if (flow.ops_) return flow;
  flow.ops_ = program.ops.data();
  for (const Op& op : program.ops) {
    for (unsigned i = 0; i < op.in.size(); ++i)
      if (!sim::is_constant(op.in[i]))
        flow.readers_[register_place(op, op.in[i])].push_back({&op, i});
    if (op.guarded) flow.readers_[register_place(op, op.guard)].push_back({&op, Use::guard});
    for (const sim::Reg reg : op.out) flow.writers_[register_place(op, reg)].push_back(&op);
    if (!op.is(Op::parameter)) continue;
    if (op.kind == Op::store) flow.parameters_[&op] = parameter_place(program, &op);
    if (op.kind == Op::load) flow.readers_[parameter_place(program, &op)].push_back({&op, 1});
  }
  return flow;
}

std::vector<Use> DataFlow::uses(const Op& op) const {
  std::vector<Use> found;
  const auto add = [&](Place place) {
    if (const auto entry = readers_.find(place); entry != readers_.end())
      found.insert(found.end(), entry->second.begin(), entry->second.end());
  };
  for (const sim::Reg reg : op.out) add(register_place(op, reg));
  if (const auto parameter = parameters_.find(&op); parameter != parameters_.end())
    add(parameter->second);
  return found;
}

std::vector<const Op*> DataFlow::writers(const Op& op, unsigned input) const {
  const auto entry = writers_.find(register_place(op, op.in[input]));
  return entry == writers_.end() ? std::vector<const Op*>{} : entry->second;
}

std::vector<const Op*> controlled_by(const sim::Program& program, const Op& branch) {
  std::vector<const Op*> found{&branch};
  std::set<std::uint32_t> seen{branch.rejoin};
  const auto visit = [&](std::uint32_t pc) {
    if (seen.insert(pc).second) found.push_back(&program.ops[pc]);
  };
  for (std::size_t next = 0; next < found.size();) {
    const Op& op = *found[next++];
    if (op.kind == Op::branch) visit(op.target);
    if (op.kind == Op::jump_table) std::ranges::for_each(program.jump_tables[op.target], visit);
    if (op.kind < Op::branch || op.kind == Op::call || op.guarded)
      visit(std::uint32_t(&op - program.ops.data()) + 1);
  }
  found.erase(found.begin());
  return found;
}

}  // namespace lab::analyses
