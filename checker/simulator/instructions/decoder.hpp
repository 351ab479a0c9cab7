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
  unsigned first_of(std::initializer_list<std::string_view> modifiers);  // In the order written.
  std::string_view last_modifier() const { return modifiers_.empty() ? "" : modifiers_.back(); }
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

  // For an instruction that is several ops: keeps the one so far, and begins the next.
  void then();
  Reg temporary();
  Reg value_of(const ptx::Operand& operand, Type type);
  std::uint64_t literal(std::size_t i) const;
  std::optional<std::string_view> take_prefixed(std::string_view prefix);  // What follows it.
  Linker& linker() { return linker_; }
  [[noreturn]] void unsupported() const;
  void require(bool condition) const {
    if (!condition) unsupported();
  }

  struct Step {
    Op op;
    std::vector<Reg> inputs;
    std::vector<Reg> outputs;
  };

  Op op;
  std::vector<Reg> inputs;
  std::vector<Reg> outputs;
  std::vector<Step> steps;

 private:
  Reg helper(Op op, const std::vector<Reg>& operands = {});

  Linker& linker_;
  const ptx::Instruction& instruction_;
  std::vector<std::string_view> modifiers_;
};

using Opcodes = std::map<std::string_view, void (*)(Decoder&)>;

// One for each family's file.
Opcodes atomic_opcodes();
Opcodes bit_opcodes();
Opcodes cluster_opcodes();
Opcodes collective_opcodes();
Opcodes compare_opcodes();
Opcodes control_opcodes();
Opcodes convert_opcodes();
Opcodes copy_opcodes();
Opcodes float_opcodes();
Opcodes integer_opcodes();
Opcodes matrix_opcodes();
Opcodes mbarrier_opcodes();
Opcodes memory_opcodes();
Opcodes move_opcodes();
Opcodes warpgroup_opcodes();

// Forms of an opcode that is in another file's table.
void decode_cluster_barrier(Decoder& decoder);
void decode_async_store(Decoder& decoder, bool reduces);
void decode_bulk_copy(Decoder& decoder, bool reduces);
void decode_copy_arrival(Decoder& decoder);
bool decode_small_float_conversion(Decoder& decoder);  // False if it is another.

// Begins an instruction that a whole warp must run together.
void converge(Decoder& decoder, bool orders_memory);

// Emits the ops of an instruction. `next` is the index of the instruction after it.
void decode(Linker& linker, const ptx::Instruction& instruction, std::uint32_t next);

Handler load_handler(Type type);
Handler store_handler(Type type);
Op frame_pointer_op();
std::optional<Op> special_register_op(std::string_view name);
std::optional<Op> cluster_register_op(std::string_view name);
Op jump_op(std::uint32_t target);
Handler system_call(std::string_view name);

}  // namespace lab::sim
