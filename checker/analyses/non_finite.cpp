#include "analyses/non_finite.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/data_flow.hpp"
#include "analyses/describe.hpp"
#include "analyses/value_types.hpp"

namespace lab::analyses {
namespace {

using sim::Op;

struct Births {
  std::map<std::pair<const Op*, Id>, Diagnostic> first;  // In this block, at each op.
};

struct Reaches {
  std::map<std::pair<const Op*, const Op*>, bool> known;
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

// Once a value is in a block's or a thread's own memory, any load may have it.
bool may_reach(const sim::Program& program, const Op& birth, const Op& store) {
  const auto [entry, added] = program.shadow.get<Reaches>().known.try_emplace({&birth, &store});
  if (added)
    entry->second = std::ranges::any_of(
        DataFlow::of(program).trace(birth, &Use::computes), [&](const Use& use) {
          return use.op == &store || (use.op->is_access() && !use.op->is(Op::parameter) &&
                                      use.op->space != ptx::Space::global);
        });
  return entry->second;
}

}  // namespace

void NonFinite::on_block_start(const sim::Block& block) {
  block.shadow.get<Births>().first.clear();
}

void NonFinite::report(const Diagnostic& birth, const Op& op) {
  if (diagnostics_.first(&op, this, int(birth.id))) diagnostics_.add(birth);
}

void NonFinite::on_non_finite(const sim::Warp& warp, const Op& op, sim::Mask lanes,
                              const sim::Lanes& results) {
  if (op.opcode == "min" || op.opcode == "max") return;
  auto& births = warp.block().shadow.get<Births>().first;
  for (const unsigned lane : sim::each(lanes)) {
    const bool is_nan = std::isnan(worst(results[lane], op.type));
    const Id id = is_nan ? Id::nan_born : Id::infinity_born;
    if (births.contains({&op, id})) continue;
    const std::vector<double> operands = operands_of(warp, op, lane);
    const auto is_parent = [&](double x) { return is_nan ? std::isnan(x) : !std::isfinite(x); };
    if (op.kind == Op::select ? is_nan || !chooses_pole(warp, op, lane)
                              : std::ranges::any_of(operands, is_parent))
      continue;
    const Diagnostic& birth = births[{&op, id}] = {
        .id = id,
        .advice = is_nan ? Advice::usual : advice_for_infinity(op, operands),
        .arguments = {{"who", subject(warp, lane)},
                      {"result", worst(results[lane], op.type) < 0 ? "minus infinity" : "infinity"},
                      {"origin", origin_text(warp.program(), op, operands, is_nan)}},
        .sites = {site_of(warp, op)}};
    // A sum that overflows is never meant, and dividing by it leaves only zeros to see.
    if (!is_nan && op.opcode == "add" && !is_within_function(warp.program(), op)) report(birth, op);
  }
}

void NonFinite::on_access(const sim::Access& access) {
  const Op& op = access.op;
  if (op.kind == Op::load || !access.region.is_global()) return;
  const sim::Warp& warp = access.warp;
  const auto& births = warp.block().shadow.get<Births>().first;
  if (births.empty()) return;
  const ptx::Type type = value_type(warp.program(), op);
  bool has_nan = false;
  bool has_any = false;
  for (const unsigned lane : sim::each(type.is_float() ? access.lanes : 0)) {
    for (unsigned i = 1; i < op.in.size(); ++i) {
      const double value = worst(warp.in(op, i)[lane], type);
      has_nan |= std::isnan(value);
      has_any |= !std::isfinite(value);
    }
  }
  if (!has_any) return;
  for (auto [place, birth] : births) {
    if ((birth.id == Id::nan_born && !has_nan) || !may_reach(warp.program(), *place.first, op))
      continue;
    birth.sites.push_back(site_of(warp, op, has_nan ? "stores a NaN" : "stores an infinity"));
    report(birth, *place.first);
  }
}

}  // namespace lab::analyses
