#include "analyses/value_types.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/data_flow.hpp"

namespace lab::analyses {
namespace {

using ptx::Type;
using sim::Op;

struct ValueTypes {
  std::unordered_map<const Op*, Type> by_op;
};

// The inputs that an op passes on unchanged.
std::vector<unsigned> passed_inputs(const Op& op) {
  if (op.kind == Op::copy || op.opcode == "shfl") return {0};
  if (op.kind == Op::select) return {0, 1};
  std::vector<unsigned> data;
  for (unsigned i = 0; op.matrix && op.matrix->depth == 0 && i < op.in.size(); ++i)
    data.push_back(i);
  for (unsigned i = 1; op.is_access() && i < op.in.size(); ++i) data.push_back(i);
  return data;
}

// The types by which the value is computed, and computed with.
std::vector<Type> evidence(const DataFlow& flow, const Op& start) {
  std::vector<Type> types;
  std::vector open{&start};
  std::set seen{&start};
  const auto meet = [&](const Op& op, bool passes, Type type) {
    constexpr std::array minds_sign{"cvt", "div", "rem", "min", "max", "shr", "setp"};
    if (type.is_float() || std::ranges::count(minds_sign, op.opcode) != 0)
      types.push_back(type);
    else if (!passes)
      types.push_back({Type::bits, type.size});
    if (passes && seen.insert(&op).second) open.push_back(&op);
  };
  while (!open.empty()) {
    const Op& op = *open.back();
    open.pop_back();
    for (const unsigned input : passed_inputs(op))
      for (const Op* writer : flow.writers(op, input))
        meet(*writer, !passed_inputs(*writer).empty() || writer->kind == Op::load, writer->type);
    for (const Use& use : flow.uses(op))
      if (use.input != Use::guard && !use.is_address())
        meet(*use.op,
             std::ranges::count(passed_inputs(*use.op), use.input) != 0 || use.only_moves(),
             use.op->opcode == "cvt" || (use.op->matrix && use.input < use.op->matrix->c.first)
                 ? use.op->source_type
                 : use.op->type);
  }
  return types;
}

Type inferred_type(const sim::Program& program, const Op& op) {
  std::vector<Type> types = evidence(DataFlow::of(program), op);
  std::erase_if(types, [&](Type type) { return type.size != op.type.size; });
  if (const auto real = std::ranges::find_if(types, &Type::is_float); real != types.end())
    return *real;
  if (types.empty() && op.type.size >= 4) return {Type::bits, op.type.size};
  const bool is_unsigned =
      std::ranges::none_of(types, &Type::is_signed) &&
      (op.type.size < 4 || std::ranges::count(types, Type::unsigned_int, &Type::kind) != 0);
  return {is_unsigned ? Type::unsigned_int : Type::signed_int, op.type.size};
}

}  // namespace

Type value_type(const sim::Program& program, const Op& op) {
  if (op.type.is_float() || op.type.is_signed()) return op.type;
  const auto [entry, added] = program.shadow.get<ValueTypes>().by_op.try_emplace(&op);
  if (added) entry->second = inferred_type(program, op);
  return entry->second;
}

std::string value_text(std::uint64_t bits, Type type) {
  if (type.pair) {
    const Type half = ptx::element_of(type);
    return value_text(bits, half) + ", " + value_text(bits >> 8 * half.size, half);
  }
  if (type.is_float()) return fmt::format("{:g}", sim::real_value(bits, type, false));
  const unsigned spare = 64 - 8 * std::max<unsigned>(type.size, 1);
  return type.kind == Type::unsigned_int ? std::to_string(bits << spare >> spare)
                                         : std::to_string(std::int64_t(bits << spare) >> spare);
}

}  // namespace lab::analyses
