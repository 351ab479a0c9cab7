#include "simulator/local_arrays.hpp"

#include <set>

#include "simulator/warp.hpp"

namespace lab::sim {
namespace {

constexpr unsigned array_bits = 12;
constexpr unsigned frame_bits = 17;

}  // namespace

// Only an array's own address is made by adding to the frame's, and only with add.u64.
std::map<const ptx::Instruction*, LocalArray> find_local_arrays(const ptx::Body& body,
                                                                std::size_t variable,
                                                                std::size_t offset) {
  using ptx::Operand;
  std::set<std::uint32_t> frame_registers;
  std::map<const ptx::Instruction*, LocalArray> arrays;
  std::set<std::size_t> starts{body.variables[variable].size};
  for (const ptx::Instruction& instruction : body.instructions) {
    const std::vector<Operand>& operands = instruction.operands;
    if (operands.size() < 2 || operands[0].kind != Operand::reg) continue;
    const Operand& from = operands[1];
    const bool from_frame = from.kind == Operand::reg && frame_registers.contains(from.index);
    if ((from.kind == Operand::variable && from.index == variable && instruction.opcode == "mov") ||
        (from_frame && instruction.opcode == "cvta"))
      frame_registers.insert(operands[0].index);
    if (from_frame && instruction.opcode == "add" && operands.size() == 3 &&
        instruction.modifiers == std::vector<std::string>{"u64"} &&
        operands[2].kind == Operand::literal && operands[2].value.bits < *starts.rbegin())
      starts.insert(arrays[&instruction].offset = operands[2].value.bits);
  }
  for (auto& [instruction, array] : arrays)
    array = {.offset = offset + array.offset,
             .size = *starts.upper_bound(array.offset) - array.offset};
  return arrays;
}

Op mark_local_array_op(std::uint32_t array) {
  Op op;
  op.mode = array + 1;
  op.traits = Op::helper;
  op.weight = 0;
  op.run = [](Warp& warp, const Op& self, Mask lanes) {
    const Address frame = warp.frame_pointer() / frame_alignment;
    if (self.mode >> array_bits != 0 || frame >> frame_bits != 0) return;
    const Address mark = (frame << array_bits | self.mode) << 32;
    for (const unsigned lane : each(lanes)) warp.out(self, 0)[lane] += mark;
  };
  return op;
}

std::optional<LocalExtent> local_extent(const Program& program, Address address) {
  const Address unmarked = address - Address(std::int32_t(address));
  if (unmarked == 0) return LocalExtent{0, 0, program.stack_bytes};
  const Address index = (unmarked >> 32) % (1 << array_bits) - 1;
  const Address frame = (unmarked >> (32 + array_bits)) * frame_alignment;
  if (index >= program.local_arrays.size()) return std::nullopt;
  const LocalArray& array = program.local_arrays[index];
  const std::size_t start = frame + array.offset;
  if (start + array.size > program.stack_bytes) return std::nullopt;
  return LocalExtent{unmarked + start, start, array.size};
}

}  // namespace lab::sim
