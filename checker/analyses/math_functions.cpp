#include "analyses/math_functions.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyses/data_flow.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

constexpr std::uint64_t double_log2_e = 0x3FF71547652B82FE;
constexpr std::uint64_t rest_of_log2_e = 0x32A57060;  // What a float leaves out. expf() adds it.
// The library's own NaNs. NAN and nanf("") have other bits.
constexpr std::uint64_t float_nan = 0x7FFFFFFF;
constexpr std::uint64_t double_nan = 0xFFF8000000000000;

struct MathRoles {
  std::unordered_map<const Op*, MathRole> by_op;
};

// The ops around one that have its place in the source.
class Statement {
 public:
  Statement(const sim::Program& program, const Op& op)
      : program_(program), flow_(DataFlow::of(program)), op_(op) {
    const auto belongs = [&](const Op& other) {
      return other.source == op.source && other.routine == op.routine;
    };
    const Op* first = &op;
    const Op* last = &op;
    while (first != &program.ops.front() && belongs(first[-1])) --first;
    while (last != &program.ops.back() && belongs(last[1])) ++last;
    ops_ = {first, last + 1};
  }

  MathRole role() const {
    MathRole role{.kind = kind(), .is_exponential = is_exponential(), .function = {}, .inputs = {}};
    const std::string& symbol = program_.routines[op_.routine].symbol;
    if (is_library_routine() && !symbol.starts_with('_')) role.function = symbol;
    role.inputs = is_library_routine() ? parameters() : outer_inputs();
    if (role.kind == MathRole::special && role.inputs.empty()) role.kind = MathRole::constant;
    return role;
  }

 private:
  bool is_library_routine() const {
    return op_.routine != 0 && op_.source == 0 && program_.sources.size() > 1;
  }

  bool has_function() const {
    const auto count = [&](std::string_view opcode) {
      return std::ranges::count(ops_, opcode, &Op::opcode);
    };
    const auto casts_bits = [](const Op& op) {
      return op.opcode == "mov" && op.type.kind == ptx::Type::bits;
    };
    const auto reals =
        std::ranges::count_if(ops_, [](const Op& op) { return op.is(Op::real_result); });
    return is_library_routine() ||
           (reals >= 4 && (std::ranges::any_of(ops_, casts_bits) || count("ex2") != 0 ||
                           (count("rsqrt") != 0 && count("fma") >= 4)));
  }

  std::optional<std::uint64_t> constant(const Op& op, unsigned input) const {
    const Op* giver = &op;
    if (!sim::is_constant(op.in[input])) {
      const std::vector<const Op*> writers = flow_.writers(op, input);
      if (writers.size() != 1 || writers[0]->opcode != "mov" || writers[0]->kind != Op::copy)
        return std::nullopt;
      giver = writers[0];
      input = 0;
    }
    if (!sim::is_constant(giver->in[input])) return std::nullopt;
    return program_.constant(giver->in[input]);
  }

  bool is_computed_here(const Op& op, unsigned input) const {
    return std::ranges::any_of(flow_.writers(op, input), [&](const Op* writer) {
      return writer >= ops_.data() && writer <= &ops_.back() && writer->kind != Op::load &&
             !writer->is(Op::parameter);
    });
  }

  template <class Test>
  static bool any_input(const Op& op, Test test) {
    for (unsigned i = 0; i < op.in.size(); ++i)
      if (test(i)) return true;
    return false;
  }

  bool takes_infinity() const {
    return any_input(op_, [&](unsigned i) {
      return std::isinf(sim::real_value(constant(op_, i).value_or(0), op_.type, false));
    });
  }

  MathRole::Kind kind() const {
    if (op_.kind == Op::copy || op_.kind == Op::select) {
      const bool is_own_nan = constant(op_, 0) == (op_.type.size == 8 ? double_nan : float_nan);
      return is_library_routine() || (is_own_nan && has_function()) ? MathRole::special
                                                                    : MathRole::constant;
    }
    if (op_.opcode == "div" || op_.opcode == "rcp")
      if (!any_input(op_, [&](unsigned i) { return !constant(op_, i); })) return MathRole::constant;
    if (!has_function()) return MathRole::plain;
    // exp() adds an infinity, acos() multiplies by one, and log() does both.
    const bool is_library_form =
        (op_.opcode == "add" && (is_exponential() || is_library_routine())) ||
        (op_.opcode == "mul" && op_.type.size == 8) ||
        (op_.opcode == "fma" && op_.in[1] == op_.in[2]);
    if (is_library_form && takes_infinity()) return MathRole::special;
    if (is_library_routine()) return MathRole::inner;
    const bool follows_steps =
        any_input(op_, [&](unsigned i) { return !constant(op_, i) && is_computed_here(op_, i); });
    return follows_steps && op_.opcode != "div" && op_.opcode != "sqrt" ? MathRole::inner
                                                                        : MathRole::plain;
  }

  bool is_exponential() const {
    const auto scales_by = [&](std::uint64_t factor) {
      return std::ranges::any_of(
          ops_, [&](const Op& op) { return op.opcode == "fma" && constant(op, 1) == factor; });
    };
    if (op_.type.size == 8)
      return (!is_library_routine() || program_.routines[op_.routine].symbol == "exp") &&
             scales_by(double_log2_e);
    const auto is_power = [&](const Op* op) { return op->opcode == "ex2"; };
    return is_power(&op_) ||
           (op_.opcode == "mul" && scales_by(rest_of_log2_e) && any_input(op_, [&](unsigned i) {
              return std::ranges::any_of(flow_.writers(op_, i), is_power);
            }));
  }

  decltype(MathRole::inputs) parameters() const {
    decltype(MathRole::inputs) found;
    for (const Op& op : ops_) {
      if (op.kind == Op::call) break;
      if (op.kind == Op::load && op.is(Op::parameter) && op.type.is_float())
        found.emplace_back(op.out[0], op.type);
    }
    return found;
  }

  decltype(MathRole::inputs) outer_inputs() const {
    decltype(MathRole::inputs) found;
    const auto is_result_of_call = [&](const Op* op) {
      return op != program_.ops.data() && op[-1].kind == Op::call;
    };
    for (const Op& op : std::span(ops_.data(), &op_ + 1)) {
      const ptx::Type type = op.opcode == "cvt" ? op.source_type : op.type;
      if (!type.is_float() || type.pair || op.is_access()) continue;
      for (unsigned i = 0; i < std::min<std::size_t>(op.in.size(), op.kind == Op::compute ? 3 : 2);
           ++i)
        if (const std::pair input(op.in[i], type);
            !constant(op, i) && !is_computed_here(op, i) && std::ranges::count(found, input) == 0 &&
            std::ranges::none_of(flow_.writers(op, i), is_result_of_call))
          found.push_back(input);
    }
    return found;
  }

  const sim::Program& program_;
  const DataFlow& flow_;
  const Op& op_;
  std::span<const Op> ops_;
};

}  // namespace

const MathRole& math_role(const sim::Program& program, const Op& op) {
  const auto [entry, added] = program.shadow.get<MathRoles>().by_op.try_emplace(&op);
  if (added) entry->second = Statement(program, op).role();
  return entry->second;
}

}  // namespace lab::analyses
