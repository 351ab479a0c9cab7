#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ptx/body.hpp"
#include "simulator/image.hpp"

namespace lab::sim {

// Turns a kernel and the functions that it reaches into a Program, and gives names their places.
class Linker {
 public:
  // Where some shared arrays lie depends on all the others, and so on an earlier `draft`.
  Linker(const Image& image, Memory& memory, const Program* draft = nullptr)
      : image_(image), memory_(memory), draft_(draft) {}
  static bool needs_draft(const Program& program);
  Program link(const ptx::Function& kernel, std::size_t stack_limit);

  // For the decoder, about the function that is being linked.
  std::optional<Place> place(const ptx::Operand& operand);
  Reg constant(std::uint64_t value);
  Reg constant(const Lanes& values);
  Address reserved_shared();
  Reg frame_register() const { return body_.registers; }
  Reg carry_register() const { return body_.registers + 1; }
  Reg temporary();
  bool in_kernel() const { return current_ == 0; }
  std::optional<std::uint32_t> routine(const std::string& name);
  void allow_indirect_calls();
  Program& program() { return program_; }
  void emit(Op op, const std::vector<Reg>& inputs, const std::vector<Reg>& outputs);

 private:
  void link_function(const ptx::Function& function);
  void lay_out_frame(const ptx::Function& function);
  void lay_out_arguments(std::size_t count);
  void lay_out_call(const ptx::Instruction& call);
  Address shared_address(const ptx::Variable& variable);
  Address add_shared(const std::string& name, std::size_t size, std::size_t offset);
  std::uint32_t alias_of(const ptx::Variable& variable);
  void read_sources();
  std::uint32_t source_at(std::uint32_t location);
  void link_instruction(const ptx::Instruction& instruction);
  void resolve_labels(const std::vector<std::uint32_t>& first_op, std::size_t first_table);

  const Image& image_;
  Memory& memory_;
  const Program* draft_;
  Program program_;
  std::vector<const ptx::Function*> functions_;  // By routine.
  std::map<std::uint64_t, Reg> constants_;

  std::uint32_t current_ = 0;
  ptx::Body body_;
  std::vector<Place> places_;  // Of body_.variables.
  std::map<const ptx::Instruction*, LocalArray> local_arrays_;
  std::uint32_t own_source_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> inlined_sources_;
  std::uint32_t first_source_ = 0;
  std::uint32_t ptx_line_ = 0;
  std::uint32_t source_ = 0;
  std::uint32_t temporaries_ = 0;
};

}  // namespace lab::sim
