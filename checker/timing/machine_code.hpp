// The instructions that a card would run for a kernel, and how often. The assembler unrolls,
// hoists, merges and spills, so its code is read, and given the counts of the PTX that it came
// from.
#pragma once

#include <span>
#include <vector>

#include "simulator/program.hpp"
#include "timing/loops.hpp"
#include "timing/units.hpp"

namespace lab::timing {

class MachineCode {
 public:
  struct Instruction {
    std::uint32_t op = 0;  // The first of the PTX instruction that it came from.
    Unit unit = Unit::none;
    float weight = 1;  // How many it stands for.
    float stall = 1;
    std::uint8_t sets = 0;  // Masks of scoreboards.
    std::uint8_t awaits = 0;
    std::uint8_t bytes = 4;
    std::uint8_t register_conflicts = 0;
    bool merges_lanes = false;
    bool is_spill = false;
    std::uint32_t block = 0;
    std::uint32_t loops_to = sim::nowhere;
  };

  static const MachineCode& of(const sim::Program& program);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  std::uint32_t first_op(std::size_t op) const { return first_ops_[op]; }
  std::uint32_t main_op(std::size_t first) const { return main_ops_[first]; }
  const Nesting& nesting(std::size_t op) const { return nesting_[op]; }
  // Of each basic block, given those of each op.
  std::vector<double> counts(std::span<const double> executions) const;

 private:
  // The block runs once for this many executions of the op.
  struct Witness {
    std::uint32_t op;
    float copies;
  };
  struct Block {
    unsigned depth = 0;
    float copies = 1;
    std::uint32_t follows = sim::nowhere;  // The last block before it that is no deeper in loops.
    bool is_cold = false;
    bool is_trusted = false;  // Or else all its witnesses were hoisted out of a loop.
    std::vector<Witness> witnesses = {};
    std::vector<Witness> claims = {};  // Another version of the same loop cannot run them too.
  };

  double turns_of(std::uint32_t op, std::span<const double> executions) const;
  void read_ops(const sim::Program& program);
  void guess(const sim::Program& program);
  void assemble(const sim::Program& program);
  void add_block(const sim::Program& program, std::span<const ptx::Sass> code,
                 std::span<const std::uint32_t> ops, unsigned depth);
  void add(const sim::Program& program, const ptx::Sass& sass, std::uint32_t op);

  std::vector<std::uint32_t> first_ops_;
  std::vector<std::uint32_t> main_ops_;  // By first op: the one that says what it does.
  std::vector<Nesting> nesting_;
  std::vector<Instruction> instructions_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> claiming_order_;
  std::vector<std::uint32_t> last_claims_;  // By op: the block.
};

}  // namespace lab::timing
