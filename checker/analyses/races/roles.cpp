#include "analyses/races/roles.hpp"

#include <algorithm>
#include <map>

#include "analyses/data_flow.hpp"
#include "analyses/named_barriers.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

bool is_guess(const Use& use) {
  return use.op->update == sim::Update::compare_and_swap && use.input == 1;
}

// Peeling makes a copy of a loop's read, which has the same source.
void follow_branch(const sim::Program& program, const Op& read, const Op& branch, Role& role) {
  for (const Op* op : controlled_by(program, branch)) {
    role.repeats |= op == &read || (op->kind == read.kind && op->order == read.order &&
                                    op->source == read.source && read.source != 0);
    role.awaits |= role.repeats || op->kind == Op::fence;
  }
  role.awaits |= branch.routine != read.routine;  // With -G, atomics and fences are functions.
}

void study_strong_read(const sim::Program& program, const Op& read, Role& role) {
  const DataFlow& flow = DataFlow::of(program);
  const std::vector<Use> uses = flow.trace(read, &Use::computes);
  role.reads_back = read.kind == Op::load || sim::acquires(read.order) ||
                    !std::ranges::all_of(uses, &Use::only_moves);
  role.observes =
      sim::acquires(read.order) || (read.kind == Op::load && read.order != sim::Order::volatile_);
  for (const Use& use : uses) {
    role.observes |= use.op->kind == Op::test;
    if (use.op->kind == Op::branch && !role.repeats) follow_branch(program, read, *use.op, role);
  }
  const auto unpacks = [](const Use& use) {
    return use.only_moves() || use.op->opcode == "and" || use.op->opcode == "cvt";
  };
  role.only_compared =
      role.observes && std::ranges::all_of(flow.trace(read, unpacks), [&](const Use& use) {
        return unpacks(use) || use.op->kind == Op::test;
      });
}

// With -G, __threadfence() is a function.
bool is_fence(const sim::Program& program, const Op& op) {
  if (op.kind != Op::call || op.target == sim::nowhere) return op.kind == Op::fence;
  for (std::size_t pc = program.routines[op.target].entry;
       pc < program.ops.size() && program.ops[pc].routine == op.target; ++pc)
    if (program.ops[pc].kind == Op::fence) return true;
  return false;
}

// A write with no other between a fence and it. A read that a fence follows at once, or that is
// only passed on to the rest of the block.
bool hands_over(const sim::Program& program, const Op& op) {
  if (op.order != sim::Order::volatile_) return false;
  const bool reads = op.kind == Op::load;
  const Op* end = reads ? &program.ops.back() : &program.ops.front();
  for (const Op* near = &op; near != end && (near += reads ? 1 : -1)->routine == op.routine;) {
    if (is_fence(program, *near)) return true;
    if (near->is_visible_access() && (reads || near->kind != Op::load)) break;
  }
  return reads &&
         std::ranges::all_of(DataFlow::of(program).trace(op, &Use::only_moves), [](const Use& use) {
           return use.only_moves() ||
                  (use.op->kind == Op::store && use.op->space != ptx::Space::global);
         });
}

bool is_signal(const Op& op, const sim::Program& program) {
  if (op.kind == Op::wait) return op.is_strong();
  return op.kind == Op::barrier ? has_count(op, program) : op.order > sim::Order::relaxed;
}

bool may_race(const Op& a, const Op& b) {
  const auto is_atomic = [](const Op& op) {
    return op.is_strong() && op.scope != sim::Scope::block &&
           (op.order != sim::Order::volatile_ || op.kind == Op::load);
  };
  return (a.kind != Op::load || b.kind != Op::load) && !(is_atomic(a) && is_atomic(b));
}

void classify(const sim::Program& program, std::vector<Role>& roles) {
  using Traits = std::array<unsigned, 9>;
  std::map<Traits, std::uint32_t> bits;
  std::vector<std::pair<const Op*, std::uint32_t>> examples;
  for (std::size_t pc = 0; pc < roles.size(); ++pc) {
    const Op& op = program.ops[pc];
    Role& role = roles[pc];
    if (!op.is_access() || op.space == ptx::Space::local) continue;
    const auto [entry, added] = bits.try_emplace(
        {op.kind, unsigned(std::min(op.order, sim::Order::relaxed)), op.scope == sim::Scope::block,
         op.is_strong() ? op.bytes() : 0, op.is(Op::read_only), role.guesses, role.awaits,
         2U * role.hands_over + role.only_compared, 2U * role.in_library + role.in_toolkit},
        1U << std::min<std::size_t>(bits.size(), 31));
    role.class_bit = entry->second;
    if (added) examples.emplace_back(&op, role.class_bit);
  }
  for (std::size_t pc = 0; pc < roles.size(); ++pc)
    for (const auto& [example, bit] : examples)
      if (may_race(program.ops[pc], *example)) roles[pc].rivals |= bit;
}

}  // namespace

const Roles& Roles::of(const sim::Program& program) {
  auto& roles = program.shadow.get<Roles>();
  if (!roles.by_op.empty()) return roles;
  const bool swaps =
      std::ranges::count(program.ops, sim::Update::compare_and_swap, &Op::update) != 0;
  for (const Op& op : program.ops) {
    Role& role = roles.by_op.emplace_back();
    role.in_library = program.sources[op.source].in_library;
    role.in_toolkit = program.sources[op.source].in_toolkit;
    if (op.is_access() && !op.out.empty()) {
      if (op.is_strong()) study_strong_read(program, op, role);
      role.guesses =
          swaps && std::ranges::any_of(DataFlow::of(program).trace(op, &Use::only_moves), is_guess);
    }
    role.hands_over = hands_over(program, op);
    roles.has_read_only |= op.is(Op::read_only);
    roles.has_block_scope |= op.is_access() && op.scope == sim::Scope::block;
    roles.has_signals |= role.observes || is_signal(op, program);
  }
  classify(program, roles.by_op);
  return roles;
}

}  // namespace lab::analyses
