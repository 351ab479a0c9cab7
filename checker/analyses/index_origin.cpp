#include "analyses/index_origin.hpp"

#include <algorithm>
#include <set>

namespace lab::analyses {
namespace {

using sim::is_constant;
using sim::Op;
using sim::Reg;

std::int64_t as_signed(std::uint64_t value, unsigned bits) {
  return bits == 0 ? 0 : std::int64_t(value << (64 - bits)) >> (64 - bits);
}

bool is_one_of(const Op& op, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::find(opcodes, op.opcode) != opcodes.end();
}

bool is_product(const Op& op) { return is_one_of(op, {"mul", "mad"}); }

unsigned input_bits(const Op& op) {
  return 8U * (op.opcode == "cvt" ? op.source_type : op.type).size;
}

unsigned output_bits(const Op& op) { return (op.is(Op::wide_result) ? 16U : 8U) * op.type.size; }

// A register of PTX holds one value of the source, so after the access a lane's registers still
// hold the steps that led to it.
class AddressSteps {
 public:
  explicit AddressSteps(const sim::BadAccess& access) : access_(access) {}

  std::uint64_t raw(Reg reg) const { return access_.warp.read(reg)[access_.lane]; }
  std::int64_t input(const Op& op, unsigned i) const {
    return as_signed(raw(op.in[i]), input_bits(op));
  }
  std::int64_t output(const Op& op) const { return as_signed(raw(op.out[0]), output_bits(op)); }

  // The integer ops that may have given the register its value.
  std::vector<const Op*> writers(Reg reg) const {
    std::vector<const Op*> found;
    for (const Op& op : access_.warp.program().ops)
      if (op.routine == access_.op.routine && !op.type.is_float() &&
          std::count(op.out.begin(), op.out.end(), reg) != 0 &&
          (op.kind != Op::copy || input(op, 0) == output(op)))
        found.push_back(&op);
    return found;
  }

  // The ops that can have pulled this register's value down, each after those that feed it.
  std::vector<const Op*> leading_to(Reg reg) const {
    std::set<Reg> seen;
    std::vector<const Op*> ops;
    follow(reg, seen, ops);
    return ops;
  }

 private:
  bool passes_on(const Op& op, unsigned i) const {
    if (op.kind == Op::select) return i == ((raw(op.in[2]) & 1) != 0 ? 0 : 1);
    if (op.kind > Op::test) return false;
    if (op.is(Op::helper) || is_one_of(op, {"add", "cvta", "mov"})) return true;
    if (is_product(op)) return i == 2 || (input(op, i) < 0 && input(op, 1 - i) > 0);
    if (is_one_of(op, {"sub", "cvt", "shl"})) return i == 0;
    // A mask that leaves a huge value has only made a negative one unsigned.
    if (op.opcode == "and" && output(op) > INT32_MAX) return input(op, i) < 0;
    return output(op) < 0 && input(op, i) < 0;
  }

  void follow(Reg reg, std::set<Reg>& seen, std::vector<const Op*>& ops) const {
    if (!seen.insert(reg).second) return;
    for (const Op* op : writers(reg)) {
      for (unsigned i = 0; i < op->in.size(); ++i)
        if (passes_on(*op, i)) follow(op->in[i], seen, ops);
      // Which of a vector's elements is wanted shows in the op that uses it.
      if (op->out.size() == 1) ops.push_back(op);
    }
  }

  const sim::BadAccess& access_;
};

// A byte that a load has widened already, as the elements of a char4 are.
bool is_loaded_byte(const AddressSteps& steps, Reg reg) {
  return std::ranges::any_of(
      steps.writers(reg), [](const Op* op) { return op->kind == Op::load && op->type.size == 1; });
}

// (x << 16) >> 24 takes out a byte, and (x << 24) >> 22 scales it too.
NarrowIndex shifted_out(const AddressSteps& steps, const Op& shift) {
  const auto right = unsigned(steps.raw(shift.in[1]));
  unsigned left = 0;
  for (const Op* op : steps.writers(shift.in[0]))
    if (op->opcode == "shl" && is_constant(op->in[1])) left = unsigned(steps.raw(op->in[1]));
  const unsigned dropped = std::min(std::max(left, right), input_bits(shift) - 1);
  return {input_bits(shift) - dropped, steps.input(shift, 0) >> dropped};
}

// A selector's digit with its top bit set fills that byte with a sign.
unsigned permuted_bits(std::uint64_t selector) {
  if ((selector & 0x8888) == 0x8880) return 8;
  return (selector & 0x8888) == 0x8800 ? 16 : 32;
}

// The field whose sign the op spreads, if it does.
std::optional<NarrowIndex> widened_by(const AddressSteps& steps, const Op& op) {
  if (op.opcode == "prmt") return NarrowIndex{permuted_bits(steps.raw(op.in[2])), steps.output(op)};
  if (op.opcode == "cvt" && op.source_type.is_signed())
    return NarrowIndex{std::min(input_bits(op), output_bits(op)),
                       output_bits(op) < input_bits(op) ? steps.output(op) : steps.input(op, 0)};
  if (!op.type.is_signed()) return std::nullopt;
  if (op.opcode == "ld") return NarrowIndex{output_bits(op), steps.output(op)};
  if (op.opcode == "bfe") return NarrowIndex{unsigned(steps.raw(op.in[2])), steps.output(op)};
  if (op.opcode == "shr" && is_constant(op.in[1])) return shifted_out(steps, op);
  if (op.is(Op::wide_result)) return NarrowIndex{input_bits(op), steps.input(op, 0)};
  return std::nullopt;
}

// As in `short left = i - 1`, where the type is not to blame.
bool is_negative_by_arithmetic(const AddressSteps& steps, const Op& op) {
  return op.opcode != "ld" && std::ranges::any_of(steps.leading_to(op.in[0]), [&](const Op* step) {
           return is_one_of(*step, {"add", "sub", "mul", "mad", "neg"}) && steps.output(*step) < 0;
         });
}

// What a 32-bit op would have given with no limit on its result.
std::optional<std::int64_t> exact_result(const AddressSteps& steps, const Op& op) {
  if (op.in.size() < 2 || op.type.size != 4 || op.is(Op::wide_result) || op.is(Op::high_half))
    return std::nullopt;
  const std::int64_t a = steps.input(op, 0);
  const std::int64_t b = steps.input(op, 1);
  if (op.opcode == "cvt" && op.source_type.size == 8) return a;
  if (op.opcode == "shl" && b >= 0 && b < 32) return a * (std::int64_t{1} << b);
  if (is_product(op)) return a * b + steps.input(op, 2);
  if (op.opcode != "add") return std::nullopt;
  // After `i += step`, the register of the old `i` holds the new one.
  const std::int64_t sum = steps.output(op);
  const std::int64_t step = a == sum ? b : a;
  return as_signed(sum - step, 32) + step;
}

// A 64-bit value of which only the low half is used.
std::optional<std::int64_t> cut_to_32_bits(const AddressSteps& steps, const Op& op) {
  Reg source = op.in[0];
  if (op.opcode == "shr")
    for (const Op* shift : steps.writers(source))
      if (!shift->in.empty()) source = shift->in[0];
  for (const Op* writer : steps.writers(source))
    if (output_bits(*writer) == 64) return steps.output(*writer);
  return std::nullopt;
}

}  // namespace

std::optional<NarrowIndex> negative_narrow_index(const sim::BadAccess& access) {
  const AddressSteps steps(access);
  for (const Op* op : steps.leading_to(access.op.in[0])) {
    std::optional<NarrowIndex> field = widened_by(steps, *op);
    if (!field || (field->bits != 8 && field->bits != 16) || field->value >= 0 ||
        is_negative_by_arithmetic(steps, *op))
      continue;
    if (op->opcode != "ld" && is_loaded_byte(steps, op->in[0])) field->bits = 8;
    return field;
  }
  return std::nullopt;
}

std::optional<WrappedIndex> wrapped_index(const sim::BadAccess& access) {
  const AddressSteps steps(access);
  for (const Op* op : steps.leading_to(access.op.in[0])) {
    // Until it is widened with its sign, a large value may as well be unsigned, and right.
    const std::optional<NarrowIndex> field = widened_by(steps, *op);
    if (!field || field->bits != 32 || field->value >= 0 || output_bits(*op) != 64) continue;
    if (const auto whole = cut_to_32_bits(steps, *op); whole && *whole > INT32_MAX)
      return WrappedIndex{field->value, *whole};
    for (const Op* step : steps.leading_to(op->in[0]))
      if (const auto exact = exact_result(steps, *step);
          exact && *exact > INT32_MAX && steps.output(*step) < 0)
        return WrappedIndex{steps.output(*step), *exact};
  }
  return std::nullopt;
}

}  // namespace lab::analyses
