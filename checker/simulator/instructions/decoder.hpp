#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/body.hpp"
#include "simulator/program.hpp"

namespace lab::sim {

class Linker;
using ptx::Type;

inline constexpr Type predicate_type{Type::predicate, 1};
inline constexpr Type b32_type{Type::bits, 4};
inline constexpr Type b64_type{Type::bits, 8};

// Turns one instruction into an op. Asking for a modifier uses it up, and one that is left over
// makes the instruction unsupported: a form that nobody thought of never runs as something else.
class Decoder {
 public:
  Decoder(Linker& linker, const ptx::Instruction& instruction);

  bool has(std::string_view modifier);
  std::optional<unsigned> which(std::initializer_list<std::string_view> modifiers);
  unsigned one_of(std::initializer_list<std::string_view> modifiers);
  void ignore_prefixed(std::string_view prefix);
  Type type();  // The next one.
  ptx::Space space();
  bool is_float() const;
  bool finished() const { return modifiers_.empty(); }

  std::size_t operands() const { return instruction_.operands.size(); }
  const ptx::Operand& operand(std::size_t i) const;
  std::vector<ptx::Operand> items(std::size_t i) const;  // A list's, or the operand by itself.
  void input(const ptx::Operand& operand, Type type);
  void input(std::size_t i, Type type) { input(operand(i), type); }
  void input_constant(std::uint64_t value);
  void output(const ptx::Operand& operand);
  void address(const ptx::Operand& operand);
  // The usual shape: one result, and every other operand an input of this type.
  void plain(Type type, Handler handler, std::size_t count);

  Linker& linker() { return linker_; }
  [[noreturn]] void unsupported() const;
  void require(bool condition) const {
    if (!condition) unsupported();
  }

  Op op;
  std::vector<Reg> inputs;
  std::vector<Reg> outputs;

 private:
  Reg value_of(const ptx::Operand& operand, Type type);
  Reg helper(Op op, const std::vector<Reg>& operands = {});

  Linker& linker_;
  const ptx::Instruction& instruction_;
  std::vector<std::string_view> modifiers_;
};

using Opcodes = std::map<std::string_view, void (*)(Decoder&)>;

// One for each family's file.
Opcodes atomic_opcodes();
Opcodes bit_opcodes();
Opcodes collective_opcodes();
Opcodes compare_opcodes();
Opcodes control_opcodes();
Opcodes convert_opcodes();
Opcodes float_opcodes();
Opcodes integer_opcodes();
Opcodes memory_opcodes();
Opcodes move_opcodes();

// Emits the ops of an instruction. `next` is the index of the instruction after it.
void decode(Linker& linker, const ptx::Instruction& instruction, std::uint32_t next);

Op frame_pointer_op();
std::optional<Op> special_register_op(std::string_view name);
Op jump_op(std::uint32_t target);
Handler system_call(std::string_view name);

}  // namespace lab::sim
