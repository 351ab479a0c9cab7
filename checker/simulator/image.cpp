#include "simulator/image.hpp"

#include <algorithm>

#include "ptx/names.hpp"
#include "simulator/linker.hpp"

namespace lab::sim {

Image::Image(ptx::Module module, Memory& memory, protocol::Resources resources, std::string cubin)
    : module_(std::move(module)),
      memory_(memory),
      resources_(std::move(resources)),
      cubin_(std::move(cubin)) {
  for (const ptx::Variable& variable : module_.variables) {
    if (variable.space == ptx::Space::shared) continue;
    Region::Kind kind =
        variable.space == ptx::Space::constant ? Region::constant : Region::variable;
    if (variable.managed) kind = Region::managed;
    variables_[variable.name] =
        &memory.allocate(kind, variable.size, ptx::short_name(variable.name));
    variables_[variable.name]->is_static = true;
    if (variable.managed) memory.managed_variables.push_back(variables_[variable.name]);
  }
  for (const ptx::Variable& variable : module_.variables)
    if (variable.space != ptx::Space::shared) initialize(variable);
}

void Image::reset_variables() {
  for (const ptx::Variable& variable : module_.variables) {
    if (variable.space == ptx::Space::shared) continue;
    fill_pages(variables_.at(variable.name)->data, variable.size, 0);
    initialize(variable);
  }
}

void Image::initialize(const ptx::Variable& variable) {
  std::byte* data = variables_.at(variable.name)->data;
  std::ranges::copy(variable.initial, data);
  for (const ptx::Variable::Relocation& relocation : variable.relocations) {
    Address address = 0;
    if (const Region* region = this->variable(relocation.symbol))
      address = region->base;
    else if (const ptx::Function* function = module_.function(relocation.symbol))
      address = function_address(*function);
    address = (address + relocation.addend) >> relocation.shift;
    std::memcpy(data + relocation.offset, &address, relocation.size);
  }
}

Region* Image::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

Address Image::function_address(const ptx::Function& function) const {
  return function_window + 16 * Address(&function - module_.functions.data());
}

const Program& Image::kernel(const std::string& symbol, std::size_t stack_limit) {
  const std::pair key(symbol, stack_limit);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  const ptx::Function* function = module_.function(symbol);
  if (!function) throw Unsupported("the kernel " + ptx::short_name(symbol) + ", which has no PTX");
  Program& program = kernels_[key] = Linker(*this, memory_).link(*function, stack_limit);
  if (Linker::needs_draft(program))
    program = Linker(*this, memory_, &program).link(*function, stack_limit);
  const protocol::KernelResources& resources = resources_[symbol];
  program.sass = ptx::read_sass(cubin_, symbol);
  program.registers = resources.registers;
  program.spill_bytes = resources.spill_store_bytes;
  program.card_stack_bytes = std::max(resources.frame_bytes, resources.stack_bytes);
  program.routines[0].card_frame_bytes = resources.frame_bytes;
  // ptxas counts room to align the stack in every frame, and a chain of calls needs it only once.
  for (Routine& routine : program.routines)
    if (const auto frame = resources.callee_frame_bytes.find(routine.symbol);
        frame != resources.callee_frame_bytes.end())
      routine.card_frame_bytes = frame->second - frame->second % routine.local_align;
  return program;
}

}  // namespace lab::sim
