#include "inspector/code.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace lab::inspector {
namespace {

using sim::Op;

bool only_moves_on(const Op& op) {
  return op.kind == Op::copy || (op.kind == Op::branch && !op.guarded);
}

// Other instructions may rightly take a register that is partly unset.
bool is_arithmetic(const Op& op) {
  constexpr std::array names{"add", "sub", "mul", "mad", "fma", "div", "rem", "neg", "cvt"};
  return op.kind == Op::copy || std::ranges::count(names, op.opcode) != 0;
}

// nvcc repeats no .loc where a jump leads to the line that the text is already on.
bool does_work(std::span<const Op> block) {
  const auto other = std::ranges::find_if(block, [](const Op& op) {
    return op.kind != Op::copy && !op.is(Op::parameter) && !op.is(Op::helper);
  });
  return other != block.end() && other->source == block[0].source && !only_moves_on(*other) &&
         other->kind != Op::leave && other->kind != Op::exit;
}

}  // namespace

Code::Code(const sim::Program& kernel, const Symbols& symbols)
    : program(kernel), points(kernel.ops.size()) {
  for (const sim::Routine& routine : program.routines) {
    Scope* scope = symbols.own_scope(*routine.function);
    if (!scope) continue;
    const Span ops{routine.entry, &routine == &program.routines.back()
                                      ? std::uint32_t(program.ops.size())
                                      : (&routine + 1)->entry};
    for (std::uint32_t pc = ops.first; pc < ops.end; ++pc) {
      points[pc].scope = &scope->innermost(program.ops[pc].ptx_line);
      points[pc].depth = points[pc].scope->inlined_depth();
      points[pc].passes_unset = is_arithmetic(program.ops[pc]);
    }
    const ptx::Body body = ptx::parse_body(*routine.function);
    find_statements(ops, body, symbols);
    follow_scope(ops, body, *scope, symbols);
  }
}

std::uint32_t Code::first_op_from(Span ops, std::uint32_t address) const {
  const auto all = program.ops.begin();
  return std::uint32_t(
      std::ranges::lower_bound(all + ops.first, all + ops.end, address, {}, &Op::ptx_line) - all);
}

void Code::find_statements(Span ops, const ptx::Body& body, const Symbols& symbols) {
  std::map<std::pair<const Scope*, SourceLine>, std::uint32_t> numbers;
  const auto mark = [&](std::uint32_t pc) {
    const std::vector<SourceLine>& lines = program.sources[program.ops[pc].source].lines;
    if (lines.empty() || !symbols.source(lines[0].first)) return;
    const auto [entry, added] =
        numbers.emplace(std::pair(&points[pc].scope->owner(), lines[0]), lines_.size());
    if (added) lines_.push_back(lines[0]);
    points[pc].statement = entry->second;
  };
  std::set<std::uint32_t> with_loc;
  for (const ptx::Instruction& instruction : body.instructions) {
    const std::uint32_t pc = first_op_from(ops, instruction.line);
    if (instruction.own_loc) with_loc.insert(pc);
    if (begins_statement(instruction) && pc < ops.end) mark(pc);
  }
  for (std::uint32_t pc = ops.first + 1; pc < ops.end; ++pc)
    if (program.ops[pc - 1].kind == Op::branch && !with_loc.contains(pc) &&
        does_work(std::span(program.ops).subspan(pc, ops.end - pc)))
      mark(pc);

  for (std::uint32_t pc = ops.first; pc < ops.end; ++pc) {
    const Op& op = program.ops[pc];
    if (op.kind != Op::branch || op.target > pc) continue;
    Point& head = points[op.target];
    head.is_turn =
        head.statement != 0 && std::all_of(&head, &points[pc] + 1, [&](const Point& point) {
          return point.statement == 0 || point.statement == head.statement ||
                 point.depth > head.depth;
        });
  }
}

// Returns the first op at which it is bound.
std::uint32_t Code::follow_variable(Span ops, const ptx::Body& body, const Variable& variable) {
  const auto slot = std::uint32_t(slots_.size());
  slots_[&variable] = slot;
  const auto register_of = [&](const Location& location) -> std::optional<sim::Reg> {
    const auto found = body.names.find(location.name);
    if (found == body.names.end() || found->second.kind != ptx::Operand::reg) return std::nullopt;
    return found->second.index;
  };
  std::set<std::optional<sim::Reg>> own;
  for (const Location& location : variable.locations) own.insert(register_of(location));

  const std::uint64_t mask = variable.type->plain().kind == Type::boolean ? 1 : UINT64_MAX;
  std::uint32_t earliest = ops.end;
  for (const Location& location : variable.locations) {
    const std::optional<sim::Reg> reg = register_of(location);
    if (!reg && location.kind != Location::constant) continue;
    const std::uint32_t first = first_op_from(ops, location.begin);
    const std::uint32_t end = std::max(first + 1, first_op_from(ops, location.end));
    for (std::uint32_t pc = std::max(first, ops.first + 1); pc < std::min(end, ops.end); ++pc) {
      const Op& before = program.ops[pc - 1];
      const bool is_written = reg && std::ranges::count(before.out, *reg) != 0;
      if (!is_written && pc != first) continue;
      const bool is_carried = before.kind == Op::copy && own.contains(before.in[0]);
      points[pc].bindings.push_back({slot, reg, location.value, is_written && !is_carried, mask});
      earliest = std::min(earliest, pc);
    }
  }
  return earliest;
}

void Code::follow_scope(Span ops, const ptx::Body& body, const Scope& scope,
                        const Symbols& symbols) {
  const std::uint32_t first = scope.parent ? first_op_from(ops, scope.begin) : ops.first;
  if (first == ops.end) return;
  if (!scope.function.empty()) points[first].enters.push_back(&scope);
  for (const Variable& variable : scope.variables) {
    const auto is_fixed = [](const Location& location) {
      return location.kind == Location::in_memory ||
             (location.kind == Location::constant && location.begin == 0);
    };
    if (!symbols.source(scope.owner().declared.first) ||
        std::ranges::all_of(variable.locations, is_fixed))
      continue;
    // Each turn of a loop has new variables, but an inlined call gets its arguments beforehand.
    if (follow_variable(ops, body, variable) > first)
      points[first].forgets.push_back(slots_[&variable]);
  }
  for (const Scope& child : scope.children) follow_scope(ops, body, child, symbols);
}

std::optional<std::uint32_t> Code::slot_of(const Variable& variable) const {
  const auto found = slots_.find(&variable);
  return found == slots_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t Code::upcoming(std::uint32_t pc) const {
  constexpr unsigned farthest = 1000;  // A loop may be nothing but a jump.
  std::uint32_t at = pc;
  for (unsigned i = 0; i < farthest && points[at].statement == 0; ++i) {
    const Op& op = program.ops[at];
    if (!only_moves_on(op)) break;
    at = op.kind == Op::branch ? op.target : at + 1;
  }
  return points[at].statement != 0 ? at : pc;
}

}  // namespace lab::inspector
