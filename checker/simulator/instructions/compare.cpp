// Comparing and choosing.
#include <cmath>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/instructions/real.hpp"

namespace lab::sim {
namespace {

// A comparison is the set of relations for which it holds.
enum Relation : u8 { less = 1, equal = 2, greater = 4, unordered = 8 };
enum Combine : u8 { with_and, with_or, with_xor };

struct Comparison {
  u8 relations;
  Combine combine;
  bool flush;
  u8 unused = 0;
};

u8 decode_relations(Decoder& d) {
  constexpr std::array<u8, 18> relations{equal,
                                         less | greater,
                                         less,
                                         less | equal,
                                         greater,
                                         greater | equal,
                                         less,
                                         less | equal,
                                         greater,
                                         greater | equal,
                                         unordered | equal,
                                         unordered | less | greater,
                                         unordered | less,
                                         unordered | less | equal,
                                         unordered | greater,
                                         unordered | greater | equal,
                                         less | equal | greater,
                                         unordered};
  return relations[d.one_of({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ",
                             "neu", "ltu", "leu", "gtu", "geu", "num", "nan"})];
}

template <class T>
bool holds(u32 relations, T a, T b) {
  u32 relation = (a < b ? less : 0) | (a == b ? equal : 0) | (a > b ? greater : 0);
  if constexpr (std::is_floating_point_v<T>) relation |= relation ? 0 : unordered;
  return (relation & relations) != 0;
}

bool compare(const Op& op, u64 a, u64 b) {
  const auto how = std::bit_cast<Comparison>(op.mode);
  const Type type = element_of(op.type);
  if (type.is_float())
    return holds(how.relations, real_value(a, type, how.flush), real_value(b, type, how.flush));
  a = extend(a, type);
  b = extend(b, type);
  return type.is_signed() ? holds(how.relations, s64(a), s64(b)) : holds(how.relations, a, b);
}

bool combined(const Op& op, bool result, bool other) {
  const Combine combine = std::bit_cast<Comparison>(op.mode).combine;
  if (combine == with_and) return result && other;
  return combine == with_or ? result || other : result != other;
}

// A second result is the opposite of the first or, for a pair, that of the upper halves.
void run_setp(Warp& warp, const Op& op, Mask lanes) {
  for (const unsigned lane : each(lanes)) {
    const u64 a = warp.in(op, 0)[lane];
    const u64 b = warp.in(op, 1)[lane];
    const bool other = warp.in(op, 2)[lane] & 1;
    const bool first = compare(op, a, b);
    const bool second = op.type.pair ? compare(op, a >> 16, b >> 16) : !first;
    warp.out(op, 0)[lane] = combined(op, first, other);
    if (op.out.size() == 2) warp.out(op, 1)[lane] = combined(op, second, other);
  }
}

// Reads everything but the results. Returns false if there is more to it than one comparison.
bool decode_comparison(Decoder& d) {
  const u8 relations = decode_relations(d);
  const auto combine = d.which({"and", "or", "xor"});
  const Comparison how{relations, Combine(combine.value_or(with_and)), d.has("ftz")};
  d.op.mode = std::bit_cast<u32>(how);
  d.op.type = d.type();
  d.op.kind = Op::test;
  d.input(1, d.op.type);
  d.input(2, d.op.type);
  if (combine)
    d.input(3, predicate_type);
  else
    d.input_constant(1);
  return !combine && !how.flush;
}

template <class T>
Handler quick_setp(u8 relations) {
  switch (std::is_floating_point_v<T> ? 0 : relations) {
    case equal: return lanewise([](T a, T b) { return a == b; });
    case less | greater: return lanewise([](T a, T b) { return a != b; });
    case less: return lanewise([](T a, T b) { return a < b; });
    case greater: return lanewise([](T a, T b) { return a > b; });
    case greater | equal: return lanewise([](T a, T b) { return a >= b; });
    default: return lanewise([](const Op& op, T a, T b) { return holds<T>(u8(op.mode), a, b); });
  }
}

void decode_setp(Decoder& d) {
  const bool simple = decode_comparison(d);
  for (const ptx::Operand& result : d.items(0)) d.output(result);
  const Type type = d.op.type;
  d.op.weight = type.size == 8 ? 2 : 1;
  if (simple && !type.is_float() && (u8(d.op.mode) == equal || u8(d.op.mode) == (less | greater)))
    d.op.traits = Op::tests_equality;
  d.op.run = run_setp;
  if (!simple || d.outputs.size() != 1) return;
  if (!type.is_float())
    d.op.run = by_integer(type, [&]<class T>() { return quick_setp<T>(u8(d.op.mode)); });
  else if (type.size >= 4 && !type.pair)
    d.op.run = type.size == 4 ? quick_setp<float>(0) : quick_setp<double>(0);
}

void decode_set(Decoder& d) {
  const Type result = d.type();
  decode_comparison(d);
  d.output(d.operand(0));
  const Type each = d.op.type.pair ? Type{result.kind, 2} : result;
  d.input_constant(each.is_float() ? real_bits(1, each, {})
                                   : extend(~u64{0}, {Type::bits, each.size}));
  d.op.run = lanewise([](const Op& op, u64 a, u64 b, bool other, u64 yes) {
    const u64 low = combined(op, compare(op, a, b), other) ? yes : 0;
    const bool high = op.type.pair && combined(op, compare(op, a >> 16, b >> 16), other);
    return high ? low | yes << 16 : low;
  });
}

void decode_selp(Decoder& d) {
  d.op.kind = Op::select;
  d.op.run = lanewise([](u64 a, u64 b, u64 first) { return first & 1 ? a : b; });
  d.op.type = d.type();
  d.output(d.operand(0));
  d.input(1, d.op.type);
  d.input(2, d.op.type);
  d.input(3, predicate_type);
  // This is how logf(0) comes by its infinity.
  if (d.op.type.is_float() && is_constant(d.inputs[0])) d.op.traits = Op::real_result;
}

void decode_slct(Decoder& d) {
  const Type type = d.type();
  d.op.mode = std::bit_cast<u32>(Comparison{greater | equal, with_and, d.has("ftz")});
  d.op.run = lanewise([](const Op& op, u64 a, u64 b, u64 c) { return compare(op, c, 0) ? a : b; });
  d.op.type = d.type();
  d.output(d.operand(0));
  d.input(1, type);
  d.input(2, type);
  d.input(3, d.op.type);
}

}  // namespace

Opcodes compare_opcodes() {
  return {{"setp", decode_setp}, {"set", decode_set}, {"selp", decode_selp}, {"slct", decode_slct}};
}

}  // namespace lab::sim
