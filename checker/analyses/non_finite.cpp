#include "analyses/non_finite.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analyses/describe.hpp"
#include "analyses/value_types.hpp"

namespace lab::analyses {
namespace {

using sim::Op;
using Birth = NonFinite::Birth;
using Births = std::array<const Birth*, sim::warp_size>;

struct BlockBirths {
  std::map<std::pair<const Op*, Id>, Birth> first;  // At each op.
  std::map<std::pair<const sim::Region*, std::size_t>, const Birth*> in_memory;
};

// Where each lane's value was born, for the few registers that are not finite.
struct RegisterBirths {
  std::unordered_map<std::size_t, Births> rows;
  std::vector<Births> inputs;  // Of the op in progress.

  Births get(const sim::Warp& warp, sim::Reg reg) const {
    const auto row = rows.find(std::size_t{warp.register_base()} + reg);
    return row == rows.end() ? Births{} : row->second;
  }
  void set(const sim::Warp& warp, sim::Reg reg, unsigned lane, const Birth* birth) {
    const std::size_t row = std::size_t{warp.register_base()} + reg;
    if (birth) warp.trace();
    if (birth || rows.contains(row)) rows[row][lane] = birth;
  }
};

// The worst of a value's halves: a NaN, or else an infinity.
double worst(std::uint64_t bits, ptx::Type type) {
  const ptx::Type half = ptx::element_of(type);
  const double low = sim::real_value(bits, half, false);
  const double high = type.pair ? sim::real_value(bits >> 16, half, false) : low;
  return std::isnan(high) || (std::isfinite(low) && !std::isfinite(high)) ? high : low;
}

std::vector<double> operands_of(const sim::Warp& warp, const Op& op, unsigned lane) {
  const bool converts = op.opcode == "cvt";
  const ptx::Type type = converts ? op.source_type : op.type;
  std::vector<double> operands;
  for (unsigned i = 0; type.is_float() && i + converts < op.in.size(); ++i)
    operands.push_back(worst(warp.in(op, i)[lane], type));
  return operands;
}

// logf() and its kin choose their infinity by a test for zero.
bool chooses_pole(const sim::Warp& warp, const Op& select, unsigned lane) {
  const Op& test = *(&select - 1);
  return test.kind == Op::test && test.source == select.source && test.type.is_float() &&
         (warp.in(select, 2)[lane] & 1) != 0 && worst(warp.in(test, 0)[lane], test.type) == 0 &&
         worst(warp.in(test, 1)[lane], test.type) == 0;
}

// A math function becomes many ops at one place, whose operands would mean nothing to its caller.
bool is_within_function(const sim::Program& program, const Op& op) {
  return std::ranges::count_if(program.ops, [&](const Op& other) {
           return other.source == op.source && other.is(Op::real_result) &&
                  other.opcode != op.opcode;
         }) > 1;
}

std::string origin_text(const sim::Program& program, const Op& op,
                        const std::vector<double>& operands, bool is_nan) {
  static const std::map<std::string_view, std::string> signs{
      {"add", " + "}, {"sub", " - "}, {"mul", " * "}, {"div", " / "}};
  const auto text = [&](unsigned i) {
    return value_text(std::bit_cast<std::uint64_t>(operands[i]), {ptx::Type::floating, 8});
  };
  if (!is_within_function(program, op) && !operands.empty() && !op.type.pair) {
    if (signs.contains(op.opcode)) return text(0) + signs.at(op.opcode) + text(1);
    if (op.opcode == "rcp") return "1 / " + text(0);
    if (op.opcode == "sqrt") return "the square root of " + text(0);
    if (op.opcode == "cvt") return "converting " + text(0);
  }
  return is_nan ? "values that are numbers" : "finite values";
}

Advice advice_for_infinity(const Op& op, const std::vector<double>& operands) {
  const bool divides = op.opcode == "rcp" || op.opcode == "rsqrt" || op.opcode == "lg2";
  if (op.kind == Op::select || (divides && operands[0] == 0) ||
      (op.opcode == "div" && operands[1] == 0))
    return Advice::pole;
  if (op.type.size == 8) return Advice::double_overflow;
  const bool is_half = ptx::element_of(op.type) == ptx::Type{ptx::Type::floating, 2};
  return is_half ? Advice::half_overflow : Advice::usual;
}

}  // namespace

void NonFinite::on_block_start(const sim::Block& block) {
  auto& births = block.shadow.get<BlockBirths>();
  if (births.first.empty()) return;
  births = {};
  for (const sim::Warp& warp : block.warps()) warp.shadow.get<RegisterBirths>() = {};
}

void NonFinite::report(const Birth& birth, const std::optional<Site>& stored_at) {
  if (birth.parent) report(*birth.parent, stored_at);
  if (!diagnostics_.first(birth.op, this, int(birth.diagnostic.id))) return;
  Diagnostic diagnostic = birth.diagnostic;
  if (stored_at) diagnostic.sites.push_back(*stored_at);
  diagnostics_.add(diagnostic);
}

// A result is finite unless it is only moved, or on_non_finite() then says otherwise.
void NonFinite::on_step(const sim::Warp& warp, const Op& op, sim::Mask lanes) {
  auto& registers = warp.shadow.get<RegisterBirths>();
  if (registers.rows.empty()) return;
  registers.inputs.clear();
  for (const sim::Reg reg : op.in) registers.inputs.push_back(registers.get(warp, reg));
  if (op.guarded)
    lanes &= sim::true_lanes(warp.read(op.guard)) ^ (op.guard_negated ? sim::all_lanes : 0);
  for (const sim::Reg reg : op.out) {
    for (const unsigned lane : sim::each(op.opcode == "shfl" ? 0 : lanes)) {
      const Birth* moved = nullptr;
      if (op.kind == Op::select) moved = registers.inputs[warp.in(op, 2)[lane] & 1 ? 0 : 1][lane];
      if (op.opcode == "mov") moved = registers.inputs.back()[lane];
      registers.set(warp, reg, lane, moved);
    }
  }
}

void NonFinite::on_non_finite(const sim::Warp& warp, const Op& op, sim::Mask lanes,
                              const sim::Lanes& results) {
  auto& births = warp.block().shadow.get<BlockBirths>().first;
  auto& registers = warp.shadow.get<RegisterBirths>();
  const bool follows_any = !registers.rows.empty();
  for (const unsigned lane : sim::each(lanes)) {
    const double result = worst(results[lane], op.type);
    const bool is_nan = std::isnan(result);
    if (op.kind == Op::select && (is_nan || !chooses_pole(warp, op, lane))) continue;
    const std::vector<double> operands =
        op.kind == Op::select ? std::vector<double>{} : operands_of(warp, op, lane);
    const auto is_like_result = [&](double x) {
      return is_nan ? std::isnan(x) : !std::isfinite(x);
    };
    const bool is_born = std::ranges::none_of(operands, is_like_result);
    const Birth* birth = nullptr;
    for (unsigned i = 0; follows_any && !birth && i < operands.size(); ++i)
      if (is_born || is_like_result(operands[i])) birth = registers.inputs[i][lane];
    if (is_born) {
      const Id id = is_nan ? Id::nan_born : Id::infinity_born;
      if (!births.contains({&op, id}))
        births[{&op, id}] = {
            .op = &op,
            .diagnostic = {.id = id,
                           .advice = is_nan ? Advice::usual : advice_for_infinity(op, operands),
                           .arguments = {{"who", subject(warp, lane)},
                                         {"result", result < 0 ? "minus infinity" : "infinity"},
                                         {"origin",
                                          origin_text(warp.program(), op, operands, is_nan)}},
                           .sites = {site_of(warp, op)}},
            .parent = birth};
      birth = &births[{&op, id}];
      // A sum that overflows is never meant, and dividing by it leaves only zeros to see.
      if (!is_nan && op.opcode == "add") report(*birth, {});
    }
    registers.set(warp, op.out[0], lane, birth);
  }
}

void NonFinite::on_exchange(const sim::Exchange& exchange) {
  auto& registers = exchange.warp.shadow.get<RegisterBirths>();
  if (registers.rows.empty() || !exchange.collective.shuffled) return;
  const Births offered = registers.get(exchange.warp, exchange.op.in[0]);
  for (const unsigned lane : sim::each(exchange.lanes))
    registers.set(exchange.warp, exchange.op.out[0], lane,
                  offered[exchange.collective.source[lane]]);
}

void NonFinite::on_access(const sim::Access& access) {
  const sim::Warp& warp = access.warp;
  auto& block = warp.block().shadow.get<BlockBirths>();
  if (block.first.empty()) return;
  const Op& op = access.op;
  auto& registers = warp.shadow.get<RegisterBirths>();
  for (unsigned i = 0; i < op.elements; ++i) {
    const Births stored = op.kind == Op::load ? Births{} : registers.get(warp, op.in[1 + i]);
    for (const unsigned lane : sim::each(access.lanes)) {
      const std::pair place(&access.region, access.offsets[lane] + std::size_t{i} * op.type.size);
      if (op.kind == Op::load) {
        if (const auto held = block.in_memory.find(place); held != block.in_memory.end())
          registers.set(warp, op.out[i], lane, held->second);
      } else if (!stored[lane]) {
        if (op.kind == Op::store) block.in_memory.erase(place);
      } else if (!access.region.is_global()) {
        block.in_memory[place] = stored[lane];
      } else if (diagnostics_.first(stored[lane]->op, &op, int(stored[lane]->diagnostic.id))) {
        report(*stored[lane], site_of(warp, op, "stored here"));
      }
    }
  }
}

}  // namespace lab::analyses
