#include "analyses/non_finite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analyses/describe.hpp"
#include "analyses/math_functions.hpp"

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

// One lane's infinity or NaN, and what it was made from.
struct Making {
  const Op& op;
  const MathRole& role;
  double result;
  bool in_function;
  std::vector<double> operands;  // The role's inputs, if it is in a function.

  bool has_infinity() const {
    return std::ranges::any_of(operands, [](double x) { return std::isinf(x); });
  }
};

std::vector<double> inputs_of(const sim::Warp& warp, const MathRole& role, unsigned lane) {
  std::vector<double> values;
  values.reserve(role.inputs.size());
  for (const auto& [reg, type] : role.inputs) values.push_back(worst(warp.read(reg)[lane], type));
  return values;
}

// Rounded as usual, the float after 1 would look like a fine argument for acosf().
std::string number_text(double x) {
  if (!(std::abs(std::abs(x) - 1) < 1e-5)) return fmt::format("{:g}", x);
  return x == float(x) ? fmt::format("{:.8g}", x) : fmt::format("{:.17g}", x);
}

std::string origin_text(const Making& making) {
  static const std::map<std::string_view, std::string_view> forms{
      {"add", "{} + {}"},
      {"sub", "{} - {}"},
      {"mul", "{} * {}"},
      {"div", "{} / {}"},
      {"fma", "{} * {} + {}"},
      {"rcp", "1 / {}"},
      {"sqrt", "the square root of {}"},
      {"rsqrt", "the reciprocal square root of {}"},
      {"lg2", "the logarithm of {}"},
      {"ex2", "2 to the power of {}"},
      {"cvt", "converting {}"}};
  std::vector<std::string> texts(making.operands.size());
  std::ranges::transform(making.operands, texts.begin(), number_text);
  const auto joined = [&](const char* between) {
    std::string all;
    for (const std::string& text : texts) all += (all.empty() ? "" : between) + text;
    return all;
  };
  if (making.in_function) {
    if (!making.role.function.empty()) return making.role.function + "(" + joined(", ") + ")";
    if (texts.empty() || texts.size() > 2 || making.op.source == 0) return "a math function";
    return "a math function, in a line that works on " + joined(" and ");
  }
  const auto form = forms.find(making.op.opcode);
  if (form == forms.end() || texts.empty() || making.op.type.pair)
    return making.has_infinity() ? "an infinity" : "finite values";
  texts.resize(3);
  return fmt::format(fmt::runtime(form->second), texts[0], texts[1], texts[2]);
}

Advice advice_for_infinity(const Making& making) {
  const Op& op = making.op;
  const std::vector<double>& operands = making.operands;
  const bool divides = op.opcode == "rcp" || op.opcode == "rsqrt" || op.opcode == "lg2";
  if (making.in_function
          ? op.kind == Op::select ||
                (making.role.function.starts_with("log") && operands == std::vector{0.0})
          : (divides && operands[0] == 0) || (op.opcode == "div" && operands[1] == 0))
    return Advice::pole;
  if (ptx::element_of(op.type) == ptx::Type{ptx::Type::floating, 2}) return Advice::half_overflow;
  if (making.role.is_exponential &&
      (making.in_function || op.opcode == "ex2" || op.opcode == "mul"))
    return op.type.size == 8 ? Advice::double_exp_overflow : Advice::exp_overflow;
  if (making.in_function) return Advice::function_is_infinite;
  return op.type.size == 8 ? Advice::double_overflow : Advice::usual;
}

Advice advice_for_nan(const Making& making) {
  if (making.in_function) return Advice::outside_domain;
  const std::string_view opcode = making.op.opcode;
  if (opcode == "sqrt" || opcode == "rsqrt" || opcode == "lg2") return Advice::negative_operand;
  return opcode == "div" && !making.has_infinity() ? Advice::zero_by_zero : Advice::usual;
}

Diagnostic describe_birth(const sim::Warp& warp, unsigned lane, const Making& making) {
  const bool is_nan = std::isnan(making.result);
  return {.id = is_nan ? Id::nan_born : Id::infinity_born,
          .advice = is_nan ? advice_for_nan(making) : advice_for_infinity(making),
          .arguments = {{"who", subject(warp, lane)},
                        {"result", making.result < 0 ? "minus infinity" : "infinity"},
                        {"origin", origin_text(making)}},
          .sites = {site_of(warp, making.op)}};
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
      if (op.opcode == "mov" || op.opcode == "copysign") moved = registers.inputs.back()[lane];
      registers.set(warp, reg, lane, moved);
    }
  }
}

void NonFinite::on_non_finite(const sim::Warp& warp, const Op& op, sim::Mask lanes,
                              const sim::Lanes& results) {
  has_births_ = true;
  auto& births = warp.block().shadow.get<BlockBirths>().first;
  auto& registers = warp.shadow.get<RegisterBirths>();
  const bool follows_any = !registers.rows.empty();
  const MathRole& role = math_role(warp.program(), op);
  if (role.kind == MathRole::constant && op.kind != Op::select) return;
  for (const unsigned lane : sim::each(lanes)) {
    const double result = worst(results[lane], op.type);
    const bool is_nan = std::isnan(result);
    const bool is_pole = op.kind == Op::select && !is_nan && chooses_pole(warp, op, lane);
    const auto is_like_result = [&](double x) {
      return is_nan ? std::isnan(x) : !std::isfinite(x);
    };
    const bool is_ready_made =
        role.kind == MathRole::special &&
        (op.kind != Op::compute || !is_like_result(worst(warp.in(op, 0)[lane], op.type)));
    if (op.kind == Op::select && !is_pole && (!is_ready_made || (warp.in(op, 2)[lane] & 1) == 0))
      continue;
    std::vector<double> operands;
    if (!is_pole)
      operands = is_ready_made ? inputs_of(warp, role, lane) : operands_of(warp, op, lane);
    const bool is_born = std::ranges::none_of(operands, is_like_result);
    const Birth* birth = nullptr;
    for (unsigned i = 0; follows_any && !birth && i < operands.size(); ++i)
      if (is_born || is_like_result(operands[i]))
        birth = is_ready_made ? registers.get(warp, role.inputs[i].first)[lane]
                              : registers.inputs[i][lane];
    if (is_born) {
      const std::pair key(&op, is_nan ? Id::nan_born : Id::infinity_born);
      if (!births.contains(key)) {
        Making making{op, role, result, false, operands};
        // A function guards its own steps against infinities, so this NaN is its caller's.
        making.in_function =
            is_pole || is_ready_made || (role.kind == MathRole::inner && !making.has_infinity());
        if (making.in_function) making.operands = inputs_of(warp, role, lane);
        births[key] = {&op, describe_birth(warp, lane, making), birth};
      }
      birth = &births[key];
      // A sum that overflows is never meant, and dividing by it leaves only zeros to see.
      if (!is_nan && op.opcode == "add" && !is_ready_made) report(*birth, {});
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
  if (!has_births_) return;
  const sim::Warp& warp = access.warp;
  auto& block = warp.block().shadow.get<BlockBirths>();
  if (block.first.empty()) return;
  const Op& op = access.op;
  if (access.async) {
    for (const unsigned lane : sim::each(op.kind == Op::load ? 0 : access.lanes))
      for (unsigned byte = 0; byte < op.bytes(); byte += 2)
        block.in_memory.erase({&access.region, access.offsets[lane] + byte});
    return;
  }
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
