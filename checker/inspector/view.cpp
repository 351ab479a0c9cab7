#include "inspector/view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inspector/cells.hpp"
#include "simulator/image.hpp"

namespace lab::inspector {
namespace {

constexpr std::array cuda_names{"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"};
constexpr std::size_t largest_cell = 4096;

bool is_called(const Variable& variable, const std::string& name) {
  return variable.name.ends_with(name) &&
         (variable.name == name || variable.name.ends_with("::" + name));
}

std::string why_unreadable(const sim::Reached& place, sim::Address address, std::size_t bytes) {
  const sim::Region* region = place.region;
  if (!region) return fmt::format("No memory of the GPU's is at {:#x}.", address);
  const std::string name = region->kind == sim::Region::local ? "the local variable"
                           : region->name.empty()             ? "the buffer"
                                                              : "`" + region->name + "`";
  if (region->freed) return fmt::format("That is in {}, which has been freed.", name);
  const auto size = std::int64_t(std::max<std::size_t>(bytes, 1));
  const auto offset = std::int64_t(place.offset);
  return fmt::format("That is out of bounds: it would be element {} of {}, which has {}.",
                     offset < 0 ? (offset + 1) / size - 1 : offset / size, name,
                     std::int64_t(place.size) / size);
}

}  // namespace

std::vector<std::string> names_in(const Scope* scope, const Symbols& symbols) {
  std::vector<std::string> names(cuda_names.begin(), cuda_names.end());
  for (const Variable* variable : variables_in(scope)) {
    names.push_back(variable->name);
    if (variable->name == "this")
      for (const Type::Member& member : variable->type->plain().target->plain().members)
        names.push_back(member.name);
  }
  for (const DebugInfo& unit : symbols.units())
    for (const Variable& variable : unit.globals)
      names.push_back(variable.name.substr(variable.name.rfind(':') + 1));
  return names;
}

View::View(const Tracker& tracker, const debug::Focus& focus) : tracker_(tracker) {
  if (!focus.thread) {
    scope_ = symbols().own_scope(*tracker.code().program.entry);
    return;
  }
  const ThreadPlace place = place_of(tracker, *focus.thread);
  if (place.stack.empty())
    throw NoValue(place.state == debug::State::exited ? "That thread has exited."
                                                      : "That thread has not started.");
  if (focus.frame >= place.stack.size()) throw NoValue("That thread has no such frame.");
  warp_ = tracker.warp_of(*focus.thread);
  lane_ = focus.thread->thread % sim::warp_size;
  activation_ = place.stack[focus.frame];
  scope_ = activation_.scope;
  if (activation_.frame == place.stack[0].frame) next_ = place.next;
}

void View::take_names_from(const View& other) {
  scope_ = other.scope_;
  activation_.line = other.activation_.line;
}

std::optional<Value> View::built_in(const std::string& name) const {
  const auto triple = [](const char* type, const sim::Dim3& sides) {
    return Value{.type = &builtin(type), .bits = {std::uint64_t{sides.y} << 32 | sides.x, sides.z}};
  };
  const sim::Launch& launch = *tracker_.launch();
  if (name == "blockDim") return triple("dim3", launch.block);
  if (name == "gridDim") return triple("dim3", launch.grid);
  if (name == "warpSize") return whole_value(builtin("int"), sim::warp_size);
  if (name != "threadIdx" && name != "blockIdx") return std::nullopt;
  if (!warp_) throw NoValue(fmt::format("No thread is in focus, so there is no {}.", name));
  return triple("uint3", name == "blockIdx" ? warp_->block().coordinates()
                                            : launch.block.coordinates(warp_->thread(lane_)));
}

std::optional<Value> View::find(const std::string& name) const {
  const Variable* best = nullptr;
  for (const Scope* scope = scope_; scope;
       scope = scope->function.empty() ? scope->parent : nullptr) {
    for (const Variable& variable : scope->variables) {
      // One that is declared further down does not yet hide another.
      const bool is_hiding = best && activation_.line && best->declared > *activation_.line;
      if (is_called(variable, name) && (!best || is_hiding)) best = &variable;
    }
  }
  if (best) {
    if (std::optional<Value> value = value_of(*best)) return value;
    throw NoValue(fmt::format("nvcc has kept no value for `{}`. Is it used?", name));
  }
  if (std::optional<Value> value = built_in(name)) return value;
  // Each file has its own static variables.
  for (const bool is_this_file : {true, false})
    for (const DebugInfo& unit : symbols().units())
      for (const Variable& variable : unit.globals)
        if (is_called(variable, name) && unit.has(scope_) == is_this_file)
          if (std::optional<Value> value = value_of(variable)) return value;
  return std::nullopt;
}

std::vector<const Variable*> View::locals() const {
  std::vector<const Variable*> shown;
  for (const Variable* variable : variables_in(scope_)) {
    const auto twin = std::ranges::find(shown, variable->name, &Variable::name);
    if (twin == shown.end() && !variable->name.empty())
      shown.push_back(variable);
    else if (twin != shown.end() && activation_.line && (*twin)->declared > *activation_.line)
      *twin = variable;
  }
  std::ranges::stable_sort(shown, {}, [](const Variable* variable) {
    return variable->is_parameter ? 0 : variable->declared.second;
  });
  return shown;
}

// As it was passed to the launch.
std::optional<Value> View::argument(const Variable& parameter) const {
  const sim::Program& program = tracker_.code().program;
  std::vector<const Variable*> parameters = variables_in(scope_);
  std::erase_if(parameters, [](const Variable* other) { return !other->is_parameter; });
  const auto index = std::size_t(std::ranges::find(parameters, &parameter) - parameters.begin());
  if (parameters.size() != program.parameters.size()) return std::nullopt;
  return Value{parameter.type, program.parameter_space->base + program.parameters[index].offset};
}

Value View::from_registers(const Variable& variable, std::uint32_t slot) const {
  const WarpProgress& progress = WarpProgress::of(*warp_);
  const std::uint32_t base = activation_.frame.registers;
  const std::uint64_t key = WarpProgress::key(base, slot);
  Value value{.type = variable.type, .key = key, .is_set = false};
  if (const auto held = progress.variables.find(key); held != progress.variables.end()) {
    value.bits[0] = held->second.values[lane_];
    value.is_set = sim::has(held->second.set, lane_);
  }
  if (next_ == sim::nowhere) return value;
  // The tracker learns of a result only at the thread's next step.
  for (const Binding& binding : tracker_.code().points[next_].bindings) {
    if (binding.slot != slot || !binding.reg) continue;
    value.bits[0] = warp_->registers()[base + *binding.reg][lane_] & binding.mask;
    value.is_set = sim::has(progress.set_registers[base + *binding.reg], lane_);
  }
  return value;
}

std::optional<Value> View::from_memory(const Variable& variable, const Location& location) const {
  const sim::Program& program = tracker_.code().program;
  const auto at = [&](sim::Address base) { return Value{variable.type, base + location.value}; };
  if (const sim::Region* region = program.image->variable(location.name)) return at(region->base);
  if (!warp_) return std::nullopt;
  if (const auto shared = program.shared_addresses.find(location.name);
      shared != program.shared_addresses.end())
    return at(sim::shared_window + shared->second);
  const auto& places = program.routines[program.ops[activation_.pc].routine].places;
  if (const auto place = places.find(location.name); place != places.end())
    return at(place->second.address +
              (place->second.in_frame ? sim::local_window + activation_.frame.stack : 0));

  const ptx::Variable* declared = program.image->module().variable(location.name);
  const auto dynamic = program.shared_addresses.find("");
  if (!declared || declared->size != 0 || dynamic == program.shared_addresses.end())
    return std::nullopt;
  Value value = at(sim::shared_window + dynamic->second);
  if (const Type* element = value.plain().target; element && element->bytes() != 0)
    value.type = &array_of(*element, tracker_.launch()->dynamic_shared / element->bytes());
  return value;
}

std::optional<Value> View::value_of(const Variable& variable) const {
  if (variable.is_parameter && !warp_) return argument(variable);
  if (!warp_ && std::ranges::count(variables_in(scope_), &variable) != 0)
    throw NoValue(
        fmt::format("`{}` belongs to a thread or a block, and none is in focus.", variable.name));
  if (const auto slot = tracker_.code().slot_of(variable)) return from_registers(variable, *slot);
  if (variable.locations.empty()) return std::nullopt;
  const Location& location = variable.locations[0];
  if (location.kind == Location::in_memory) return from_memory(variable, location);
  if (location.kind != Location::constant) return std::nullopt;
  Value value = whole_value(*variable.type, location.value);
  const bool is_ahead = activation_.line && *activation_.line < variable.declared;
  value.is_set = variable.is_parameter || !is_ahead;
  return value;
}

// A call's result lies where its frame began.
std::optional<Value> View::returned() const {
  const sim::Program& program = tracker_.code().program;
  if (!warp_ || activation_.pc == 0) return std::nullopt;
  const sim::Op& call = program.ops[activation_.pc - 1];
  if (call.kind != sim::Op::call || call.target == sim::nowhere) return std::nullopt;
  const Scope* callee = symbols().own_scope(*program.routines[call.target].function);
  if (!callee || callee->result->bytes() == 0) return std::nullopt;
  return Value{callee->result, sim::local_window + activation_.frame.stack +
                                   program.routines[call.routine].frame_bytes};
}

sim::Reached View::reach(sim::Address address) const {
  // Looking changes nothing.
  if (warp_) return sim::reach(const_cast<sim::Warp&>(*warp_), lane_, address);
  const sim::Region* region = tracker_.memory->near(address);
  if (!region) return {};
  return {region, 0, region->freed ? 0 : region->size, address - region->base};
}

Value View::read(Value value) const {
  if (!value.trouble.empty()) throw NoValue(value.trouble);
  if (!value.address) return value;
  const std::size_t bytes = std::min(value.type->bytes(), sizeof value.bits);
  const sim::Reached place = reach(*value.address);
  if (!place.region || bytes > place.size || place.offset > place.size - bytes)
    throw NoValue(why_unreadable(place, *value.address, bytes));
  const std::byte* data =
      set_bytes(tracker_, warp_, *place.region, place.start + place.offset, bytes);
  value.is_set = data != nullptr;
  if (data) std::memcpy(value.bits.data(), data, bytes);
  return value;
}

Value View::referent(const Value& value) const {
  if (value.plain().kind != Type::reference) return value;
  const Value pointer = read(value);
  if (!pointer.is_set) return {.type = value.plain().target, .is_set = false};
  return {value.plain().target, pointer.bits[0]};
}

debug::Cell View::cell_of(const Value& value) const {
  const debug::Thread thread = warp_ ? thread_of(*warp_, lane_) : debug::Thread{};
  const std::size_t bytes = value.type->bytes();
  if (bytes == 0 || bytes > largest_cell)
    throw Mistake(fmt::format("That has {} bytes. Choose an element, or a part of up to {}.", bytes,
                              largest_cell));
  debug::Cell cell{debug::Cell::in_register, value.key.value_or(0), bytes, thread,
                   tracker_.launch_start()};
  if (value.address) {
    const sim::Reached place = reach(*value.address);
    if (!value.trouble.empty()) throw NoValue(value.trouble);
    if (!place.region || bytes > place.size || place.offset > place.size - bytes)
      throw NoValue(why_unreadable(place, *value.address, bytes));
    if (place.region == tracker_.code().program.parameter_space)
      throw Mistake(
          "That is an argument of the launch: the host passed it, and no thread writes it.");
    cell = cell_in(*place.region, place.start + place.offset, bytes, thread, tracker_);
  } else if (!value.key) {
    throw Mistake("That is not kept anywhere. Name a variable or an element, such as out[i].");
  }
  const bool is_array = value.plain().kind == Type::array;
  cell.type = is_array ? value.plain().target->number : value.type->number;
  cell.count = is_array ? value.plain().count : 0;
  return cell;
}

}  // namespace lab::inspector
