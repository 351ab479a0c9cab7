#include <utility>

#include "simulator/instructions/decoder.hpp"

#include <algorithm>

#include "simulator/instructions/lanewise.hpp"
#include "simulator/linker.hpp"

namespace lab::sim {
namespace {

// `add` and its kind are in both tables; the instruction's type decides.
const Opcodes& table_for(const Decoder& decoder, std::string_view opcode) {
  static const Opcodes floats = float_opcodes();
  static const Opcodes others = [] {
    Opcodes all;
    for (const auto family :
         {atomic_opcodes, bit_opcodes, collective_opcodes, compare_opcodes, control_opcodes,
          convert_opcodes, integer_opcodes, memory_opcodes, move_opcodes, cluster_opcodes,
          copy_opcodes, matrix_opcodes, mbarrier_opcodes, warpgroup_opcodes})
      all.merge(family());
    return all;
  }();
  return decoder.is_float() && floats.contains(opcode) ? floats : others;
}

// Refused only when it is reached: a kernel may well hold code that it never runs.
Op refusal_op(Program& program, const std::string& why) {
  Op op;
  op.mode = std::uint32_t(program.refusals.size());
  program.refusals.push_back(why);
  op.run = [](Warp& warp, const Op& self, Mask) {
    throw Unsupported(warp.program().refusals[self.mode],
                      warp.program().sources[self.source].lines);
  };
  return op;
}

std::string feature_of(std::string_view opcode) {
  if (opcode == "tex" || opcode == "tld4" || opcode == "txq") return "textures: ";
  if (opcode == "suld" || opcode == "sust" || opcode == "suq") return "surfaces: ";
  return "";
}

}  // namespace

Decoder::Decoder(Linker& linker, const ptx::Instruction& instruction)
    : linker_(linker),
      instruction_(instruction),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

bool Decoder::has(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Decoder::which(std::initializer_list<std::string_view> modifiers) {
  for (unsigned i = 0; i < modifiers.size(); ++i)
    if (has(modifiers.begin()[i])) return i;
  return std::nullopt;
}

unsigned Decoder::one_of(std::initializer_list<std::string_view> modifiers) {
  const std::optional<unsigned> index = which(modifiers);
  if (!index) unsupported();
  return *index;
}

unsigned Decoder::first_of(std::initializer_list<std::string_view> modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers);
  require(found != modifiers_.end());
  const auto index = unsigned(std::ranges::find(modifiers, *found) - modifiers.begin());
  modifiers_.erase(found);
  return index;
}

void Decoder::ignore_prefixed(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view name) { return name.starts_with(prefix); });
}

std::optional<std::string_view> Decoder::take_prefixed(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_)
    if (modifier.starts_with(prefix) && has(modifier)) return modifier.substr(prefix.size());
  return std::nullopt;
}

void Decoder::then() {
  steps.push_back({std::exchange(op, {}), std::exchange(inputs, {}), std::exchange(outputs, {})});
}

Reg Decoder::temporary() { return linker_.temporary(); }

std::uint64_t Decoder::literal(std::size_t i) const {
  require(operand(i).kind == ptx::Operand::literal);
  return operand(i).value.bits;
}

Type Decoder::type() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = ptx::type_named(modifier)) {
      has(modifier);
      require(type->size <= 8);
      return *type;
    }
  }
  unsupported();
}

ptx::Space Decoder::space() {
  for (const std::string_view modifier : modifiers_) {
    if (const auto space = ptx::space_named(modifier); space) {
      has(modifier);
      return *space;
    }
  }
  return ptx::Space::generic;
}

bool Decoder::is_float() const {
  return std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    return ptx::type_named(modifier).value_or(Type{}).is_float();
  });
}

const ptx::Operand& Decoder::operand(std::size_t i) const {
  require(i < operands());
  return instruction_.operands[i];
}

std::vector<ptx::Operand> Decoder::items(std::size_t i) const {
  return operand(i).kind == ptx::Operand::list ? operand(i).items : std::vector{operand(i)};
}

// Emits an op ahead of the instruction's own, for an operand that is more than a register.
Reg Decoder::helper(Op helper, const std::vector<Reg>& operands) {
  const Reg result = linker_.temporary();
  helper.traits = Op::helper;
  helper.weight = 0;
  linker_.emit(helper, operands, {result});
  return result;
}

Reg Decoder::value_of(const ptx::Operand& operand, Type type) {
  const auto combine = [&](Handler handler, Reg reg, std::uint64_t value) {
    Op combined;
    combined.run = handler;
    return helper(combined, {reg, linker_.constant(value)});
  };
  const Handler add = lanewise([](std::uint64_t a, std::uint64_t b) { return a + b; });
  const Handler flip = lanewise([](std::uint64_t a, std::uint64_t b) { return a ^ b; });

  if (operand.kind == ptx::Operand::reg && operand.negated) return combine(flip, operand.index, 1);
  if (operand.kind == ptx::Operand::reg)
    return operand.offset == 0 ? operand.index : combine(add, operand.index, operand.offset);
  if (operand.kind == ptx::Operand::literal) {
    if (type.kind == Type::predicate)
      return linker_.constant((operand.value.bits != 0) != operand.negated);
    const auto bits = type.is_float() ? operand.value.as_float(type.size) : operand.value.bits;
    return linker_.constant(bits + operand.offset);
  }
  if (const auto place = linker_.place(operand)) {
    op.alias = std::min(op.alias, place->alias);
    const Address address = place->address + operand.offset;
    return place->in_frame ? combine(add, linker_.frame_register(), address)
                           : linker_.constant(address);
  }
  if (operand.name == "WARP_SZ") return linker_.constant(warp_size);
  if (operand.name == "%reserved_smem_offset_1") return linker_.constant(linker_.reserved_shared());
  if (const auto special = cluster_register_op(operand.name)) return helper(*special);
  if (const auto special = special_register_op(operand.name)) return helper(*special);
  require(operand.kind == ptx::Operand::symbol);
  throw Unsupported("the PTX name " + operand.name);
}

void Decoder::input(const ptx::Operand& operand, Type type) {
  inputs.push_back(value_of(operand, type));
}

void Decoder::input_constant(std::uint64_t value) { inputs.push_back(linker_.constant(value)); }

void Decoder::output(const ptx::Operand& operand) {
  const bool sink = operand.kind == ptx::Operand::sink;
  require(sink || operand.kind == ptx::Operand::reg);
  outputs.push_back(sink ? linker_.temporary() : operand.index);
}

void Decoder::address(const ptx::Operand& operand) {
  op.offset = operand.offset;
  if (operand.kind == ptx::Operand::reg) {
    inputs.push_back(operand.index);
  } else if (const auto place = linker_.place(operand); place && place->in_frame) {
    inputs.push_back(linker_.frame_register());
    op.offset += std::int64_t(place->address);
    op.space = ptx::Space::local;
  } else {
    op.offset = 0;
    input(operand, b64_type);
    if (place && place->address < device_window) op.space = ptx::Space::shared;
  }
}

void Decoder::plain(Type type, Handler handler, std::size_t count) {
  require(operands() == count + 1);
  op.run = handler;
  op.type = type;
  output(operand(0));
  for (std::size_t i = 1; i < operands(); ++i) input(i, type);
}

void Decoder::unsupported() const {
  std::string name = instruction_.opcode;
  for (const std::string& modifier : instruction_.modifiers) name += "." + modifier;
  throw Unsupported(feature_of(instruction_.opcode) + "the PTX instruction " + name);
}

void decode(Linker& linker, const ptx::Instruction& instruction, std::uint32_t next) {
  Decoder decoder(linker, instruction);
  try {
    const Opcodes& table = table_for(decoder, instruction.opcode);
    const auto entry = table.find(instruction.opcode);
    decoder.require(entry != table.end());
    entry->second(decoder);
    decoder.require(decoder.finished() && (decoder.op.run || !decoder.steps.empty()));
    decoder.require(!instruction.guard || instruction.guard->kind == ptx::Operand::reg);
    if (decoder.op.run) decoder.then();
    for (Decoder::Step& step : decoder.steps) step.op.opcode = entry->first;
  } catch (const Unsupported& why) {
    decoder.steps = {{refusal_op(linker.program(), why.what()), {}, {}}};
  }

  if (instruction.guard && instruction.guard->kind == ptx::Operand::reg) {
    // Only a branch can part a warp, so ops that wait or leave get one of their own to skip them.
    const bool needs_branch = std::ranges::any_of(decoder.steps, [](const Decoder::Step& step) {
      return step.op.kind >= Op::collective && step.op.kind != Op::branch;
    });
    const auto guard = [&](Op& op) {
      op.guarded = true;
      op.guard = instruction.guard->index;
      op.guard_negated = instruction.guard->negated != needs_branch;
    };
    if (needs_branch) {
      Op skip = jump_op(next);
      skip.traits = Op::helper;
      skip.weight = 0;
      guard(skip);
      linker.emit(skip, {}, {});
    } else {
      for (Decoder::Step& step : decoder.steps) guard(step.op);
    }
  }
  for (const Decoder::Step& step : decoder.steps) linker.emit(step.op, step.inputs, step.outputs);
}

}  // namespace lab::sim
