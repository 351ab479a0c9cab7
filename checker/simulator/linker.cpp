#include "simulator/linker.hpp"

#include <algorithm>

#include "ptx/names.hpp"
#include "simulator/flow.hpp"
#include "simulator/instructions/decoder.hpp"
#include "simulator/local_arrays.hpp"
#include "simulator/sum_chains.hpp"

namespace lab::sim {
namespace {

// A frame here also holds what a card keeps in registers.
constexpr std::size_t stack_generosity = 8;

bool is_library(const std::string& file) {
  return std::ranges::any_of(
      std::array{"include/cub/", "include/thrust/", "cccl/cub/", "cccl/thrust/"},
      [&](const char* folder) { return file.find(folder) != std::string::npos; });
}

bool is_toolkit(const std::string& file) {
  return is_library(file) ||
         std::ranges::any_of(
             std::array{"include/cooperative_groups", "include/cuda/", "cccl/cuda/"},
             [&](const char* folder) { return file.find(folder) != std::string::npos; });
}

std::size_t append(std::size_t& end, const ptx::Variable& variable) {
  const std::size_t offset = round_up(end, variable.align);
  end = offset + variable.size;
  return offset;
}

}  // namespace

Program Linker::link(const ptx::Function& kernel, std::size_t stack_limit) {
  program_.symbol = kernel.name;
  program_.name = ptx::short_name(kernel.name);
  program_.image = &image_;
  program_.entry = &kernel;
  program_.max_threads = kernel.max_threads;
  program_.sources.emplace_back();  // For code with no line.
  routine(kernel.name);
  for (; current_ < functions_.size(); ++current_) link_function(*functions_[current_]);

  for (const Routine& routine : program_.routines)
    program_.stack_bytes += round_up(routine.frame_bytes + routine.outgoing_bytes, frame_alignment);
  const auto may_recurse = [](const Op& op) {
    return op.kind == Op::call && (op.target == nowhere || op.target <= op.routine);
  };
  if (std::ranges::any_of(program_.ops, may_recurse))
    program_.stack_bytes += round_up(stack_generosity * stack_limit, frame_alignment);
  program_.shared_bytes = round_up(program_.shared_bytes, frame_alignment);
  analyse_flow(program_);
  return std::move(program_);
}

std::optional<std::uint32_t> Linker::routine(const std::string& name) {
  const ptx::Function* function = image_.module().function(name);
  if (!function) return std::nullopt;
  const auto [entry, added] =
      program_.routine_at.emplace(image_.function_address(*function), functions_.size());
  if (added) {
    functions_.push_back(function);
    program_.routines.push_back({.symbol = name, .function = function});
  }
  return entry->second;
}

void Linker::allow_indirect_calls() {
  for (const ptx::Function& function : image_.module().functions)
    if (!function.is_kernel) routine(function.name);
}

void Linker::link_function(const ptx::Function& function) {
  body_ = ptx::parse_body(function);
  if (!function.debug) merge_sum_chains(body_);  // Debug information names registers.
  program_.routines[current_].entry = std::uint32_t(program_.ops.size());
  program_.routines[current_].registers = carry_register() + 1;
  lay_out_frame(function);
  for (std::size_t i = 0; function.debug && i < places_.size(); ++i)
    program_.routines[current_].places.emplace(body_.variables[i].name, places_[i]);
  read_sources();
  ptx_line_ = function.body_line;
  source_ = own_source_ = body_.locations.empty() ? 0 : first_source_;
  if (std::ranges::any_of(places_, &Place::in_frame))
    emit(frame_pointer_op(), {}, {frame_register()});

  const std::size_t first_table = program_.jump_tables.size();
  ptx::Instruction last;
  last.opcode = "ret";
  last.line = function.body_line + std::uint32_t(std::ranges::count(function.body, '\n'));
  body_.instructions.push_back(last);
  local_arrays_.clear();
  for (std::size_t i = 0; i < places_.size(); ++i)
    if (body_.variables[i].name.starts_with("__local_depot"))
      local_arrays_ = find_local_arrays(body_, i, places_[i].address);
  std::vector<std::uint32_t> first_op;
  for (const ptx::Instruction& instruction : body_.instructions) {
    first_op.push_back(std::uint32_t(program_.ops.size()));
    link_instruction(instruction);
  }
  resolve_labels(first_op, first_table);
}

// A -G build does not say where it inlined a header's code: that is the function's own last line.
std::uint32_t Linker::source_at(std::uint32_t location) {
  const std::uint32_t source = first_source_ + location;
  if (body_.locations[location].inlined_at != ptx::no_location) return source;
  if (body_.locations[location].file == body_.locations[0].file) return own_source_ = source;
  const auto [entry, added] =
      inlined_sources_.try_emplace({source, own_source_}, program_.sources.size());
  if (!added) return entry->second;
  Source joined = program_.sources[source];
  const Source& caller = program_.sources[own_source_];
  joined.lines.insert(joined.lines.end(), caller.lines.begin(), caller.lines.end());
  joined.in_library |= caller.in_library;
  joined.in_toolkit |= caller.in_toolkit;
  program_.sources.push_back(std::move(joined));
  return entry->second;
}

void Linker::link_instruction(const ptx::Instruction& instruction) {
  if (instruction.location != ptx::no_location) source_ = source_at(instruction.location);
  ptx_line_ = instruction.line;
  temporaries_ = 0;
  const auto next = std::uint32_t(&instruction - body_.instructions.data()) + 1;
  decode(*this, instruction, next);
  if (const auto array = local_arrays_.find(&instruction); array != local_arrays_.end()) {
    const Reg pointer = instruction.operands[0].index;
    emit(mark_local_array_op(std::uint32_t(program_.local_arrays.size())), {pointer}, {pointer});
    program_.local_arrays.push_back(array->second);
  }
}

void Linker::resolve_labels(const std::vector<std::uint32_t>& first_op, std::size_t first_table) {
  const Routine& routine = program_.routines[current_];
  for (std::size_t pc = routine.entry; pc < program_.ops.size(); ++pc) {
    Op& op = program_.ops[pc];
    if (op.kind != Op::branch) continue;
    op.target = first_op.at(op.target);
    // -G leaves the jump back to a loop's test on the last line of its body.
    if (routine.function->debug && !op.guarded && op.target < pc)
      op.source = program_.ops[op.target].source;
  }
  for (std::size_t i = first_table; i < program_.jump_tables.size(); ++i)
    for (std::uint32_t& target : program_.jump_tables[i]) target = first_op.at(target);
}

void Linker::lay_out_frame(const ptx::Function& function) {
  places_.assign(body_.variables.size(), {});
  const std::size_t declared = function.results.size() + function.parameters.size();
  if (in_kernel()) lay_out_arguments(declared);
  std::size_t end = 0;
  for (std::size_t i = in_kernel() ? declared : 0; i < places_.size(); ++i) {
    const ptx::Variable& variable = body_.variables[i];
    std::size_t& align = program_.routines[current_].local_align;
    if (variable.space == ptx::Space::local) align = std::max(align, variable.align);
    if (variable.space == ptx::Space::shared)
      places_[i] = {shared_address(variable)};
    else if (variable.space == ptx::Space::local || i < declared)
      places_[i] = {append(end, variable), true};
  }
  program_.routines[current_].frame_bytes = std::uint32_t(round_up(end, frame_alignment));
  for (const ptx::Instruction& instruction : body_.instructions)
    if (instruction.opcode == "call") lay_out_call(instruction);
}

void Linker::lay_out_arguments(std::size_t count) {
  std::size_t end = 0;
  for (std::size_t i = 0; i < count; ++i)
    program_.parameters.push_back({append(end, body_.variables[i]), body_.variables[i].size});
  program_.parameter_space = &memory_.allocate(Region::constant, end, "arguments");
  for (std::size_t i = 0; i < count; ++i)
    places_[i] = {program_.parameter_space->base + program_.parameters[i].offset};
}

// A call's results and arguments go where the callee's frame will begin, so nothing is copied.
void Linker::lay_out_call(const ptx::Instruction& call) {
  Routine& routine = program_.routines[current_];
  std::size_t end = 0;
  for (const ptx::Operand& operand : call.operands)
    for (const ptx::Operand& item : operand.items)
      if (item.kind == ptx::Operand::variable)
        places_[item.index] = {routine.frame_bytes + append(end, body_.variables[item.index]),
                               true};
  routine.outgoing_bytes = std::max(routine.outgoing_bytes, std::uint32_t(end));
}

bool Linker::needs_draft(const Program& program) {
  return program.has_descriptors ||
         (program.shared_bytes != 0 && std::ranges::count(program.shared, 0, &SharedArray::size));
}

// The address keeps the offset's alignment, which copies and swizzles depend on.
Address Linker::add_shared(const std::string& name, std::size_t size, std::size_t offset) {
  constexpr std::size_t period = 1024;
  constexpr std::size_t most_gaps = 26;  // That the largest shared memory leaves room for.
  const std::vector<SharedArray>& arrays = program_.shared;
  Address address = ((2 * arrays.size() + 3) << (shared_slot_bits - 1)) + offset % period;
  if (draft_ && draft_->has_descriptors) {
    const auto is_before = [&](const SharedArray& array) {
      return array.size != 0 && (size == 0 || array.offset < offset);
    };
    const auto gaps = std::size_t(std::ranges::count_if(draft_->shared, is_before));
    address = offset + period * std::min(gaps, most_gaps);
  }
  program_.shared.push_back({name, address, size, offset});
  return address;
}

Address Linker::shared_address(const ptx::Variable& variable) {
  // All `extern __shared__` arrays are one and the same, which follows the others.
  const auto [entry, added] =
      program_.shared_addresses.emplace(variable.size != 0 ? variable.name : "", 0);
  if (!added) return entry->second;
  std::size_t offset = draft_ ? draft_->shared_bytes : 0;
  if (variable.size != 0) offset = append(program_.shared_bytes, variable);
  for (const ptx::Variable& other : image_.module().variables)
    if (variable.size == 0 && other.size == 0 && other.space == ptx::Space::shared)
      offset = round_up(offset, other.align);
  return entry->second = add_shared(ptx::short_name(variable.name), variable.size,
                                    card::shared_reserved_per_block + offset);
}

// Cooperative groups keep the scratch space of large tiles there.
Address Linker::reserved_shared() {
  constexpr std::size_t half = card::shared_reserved_per_block / 2;
  const auto [entry, added] = program_.shared_addresses.emplace("%reserved", 0);
  if (added) entry->second = add_shared("the card's reserved shared memory", half, half / 2);
  return entry->second;
}

std::uint32_t Linker::alias_of(const ptx::Variable& variable) {
  if (variable.size != 0) return nowhere;
  std::vector<std::string>& names = program_.dynamic_shared_names;
  const std::string name = ptx::short_name(variable.name);
  const auto index = std::uint32_t(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) names.push_back(name);
  return index;
}

std::optional<Place> Linker::place(const ptx::Operand& operand) {
  if (operand.kind == ptx::Operand::variable) return places_[operand.index];
  if (operand.kind != ptx::Operand::symbol) return std::nullopt;
  if (const Region* region = image_.variable(operand.name)) return Place{region->base};
  if (const ptx::Variable* variable = image_.module().variable(operand.name))
    return Place{.address = shared_address(*variable), .alias = alias_of(*variable)};
  if (const ptx::Function* function = image_.module().function(operand.name))
    return Place{image_.function_address(*function)};
  return std::nullopt;
}

void Linker::read_sources() {
  first_source_ = std::uint32_t(program_.sources.size());
  for (const ptx::Location& location : body_.locations) {
    Source source;
    if (location.inlined_at != ptx::no_location)
      source = program_.sources[first_source_ + location.inlined_at];
    const auto& files = image_.module().files;
    if (const auto file = files.find(location.file); file != files.end()) {
      source.lines.insert(source.lines.begin(), {file->second, location.line});
      source.in_library |= is_library(file->second);
      source.in_toolkit |= is_toolkit(file->second);
    }
    program_.sources.push_back(std::move(source));
  }
}

Reg Linker::constant(std::uint64_t value) {
  const auto [entry, added] = constants_.emplace(value, program_.constants.size() | constant_bit);
  if (added) program_.constants.emplace_back().fill(value);
  return entry->second;
}

Reg Linker::constant(const Lanes& values) {
  program_.constants.push_back(values);
  return Reg(program_.constants.size() - 1) | constant_bit;
}

Reg Linker::temporary() {
  const Reg reg = carry_register() + ++temporaries_;
  Routine& routine = program_.routines[current_];
  routine.registers = std::max(routine.registers, reg + 1);
  return reg;
}

void Linker::emit(Op op, const std::vector<Reg>& inputs, const std::vector<Reg>& outputs) {
  std::vector<Reg>& operands = program_.operands.emplace_back(inputs);
  operands.insert(operands.end(), outputs.begin(), outputs.end());
  op.in = std::span(operands).first(inputs.size());
  op.out = std::span(operands).last(outputs.size());
  op.routine = current_;
  op.source = source_;
  op.ptx_line = ptx_line_;
  program_.ops.push_back(op);
}

}  // namespace lab::sim
