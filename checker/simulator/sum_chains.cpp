#include "simulator/sum_chains.hpp"

#include <algorithm>

namespace lab::sim {
namespace {

struct Mentions {
  unsigned count = 0;
  std::size_t written = SIZE_MAX;  // By this step,
  std::size_t read = SIZE_MAX;     // and added to by that.
};

bool is_step(const ptx::Instruction& instruction) {
  return instruction.opcode == "fma" && !instruction.guard && instruction.operands.size() == 4 &&
         instruction.operands[0].kind == ptx::Operand::reg &&
         instruction.operands[3].kind == ptx::Operand::reg;
}

void note(const ptx::Operand& operand, std::vector<Mentions>& registers,
          std::vector<bool>& labels) {
  if (operand.kind == ptx::Operand::reg) ++registers.at(operand.index).count;
  if (operand.kind == ptx::Operand::label) labels.at(operand.index) = true;
  for (const ptx::Operand& item : operand.items) note(item, registers, labels);
}

}  // namespace

void merge_sum_chains(ptx::Body& body) {
  std::vector<ptx::Instruction>& code = body.instructions;
  std::vector<Mentions> registers(body.registers);
  std::vector<bool> labels(code.size() + 1);
  for (std::size_t at = 0; at < code.size(); ++at) {
    for (const ptx::Operand& operand : code[at].operands) note(operand, registers, labels);
    if (!is_step(code[at])) continue;
    registers[code[at].operands[0].index].written = at;
    registers[code[at].operands[3].index].read = at;
  }
  // Only a value that passes straight from one step to the next, with no way in between them.
  std::vector<std::size_t> labels_up_to(code.size());
  for (std::size_t at = 1; at < code.size(); ++at)
    labels_up_to[at] = labels_up_to[at - 1] + labels[at];
  const auto is_passing = [&](const Mentions& reg) {
    return reg.count == 2 && reg.written < reg.read && reg.read != SIZE_MAX &&
           labels_up_to[reg.written] == labels_up_to[reg.read];
  };
  for (ptx::Instruction& step : code) {
    if (!is_step(step)) continue;
    const Mentions result = registers[step.operands[0].index];
    const std::uint32_t sum = step.operands[3].index;
    if (is_passing(result) && is_passing(registers[sum]))
      step.operands[0].index = code[result.read].operands[3].index = sum;
  }
}

}  // namespace lab::sim
