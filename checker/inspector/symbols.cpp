#include "inspector/symbols.hpp"

#include <algorithm>

#include "inspector/definitions.hpp"
#include "inspector/value.hpp"

namespace lab::inspector {
namespace {

bool makes_bool(const ptx::Instruction& instruction) {
  if (instruction.opcode == "setp" || std::ranges::count(instruction.modifiers, "pred") != 0)
    return true;
  const auto is = [&](std::size_t operand, std::uint64_t value) {
    return instruction.operands[operand].kind == ptx::Operand::literal &&
           instruction.operands[operand].value.bits == value;
  };
  return instruction.opcode == "selp" && instruction.operands.size() == 4 && is(1, 1) && is(2, 0) &&
         instruction.modifiers == std::vector<std::string>{"u16"};
}

}  // namespace

void Symbols::load(const ptx::Module& module) {
  if (std::ranges::count(loaded_, &module) != 0) return;
  loaded_.push_back(&module);
  debug::SourcesWanted wanted;
  for (const auto& [index, file] : module.files) wanted.files.push_back(file);
  for (const auto& [file, text] : fetch_(wanted)) sources_.emplace(file, text);

  std::map<const ptx::DebugSections*, DebugInfo*> read;
  for (const ptx::Function& function : module.functions) {
    if (!function.debug) continue;
    DebugInfo*& info = read[function.debug.get()];
    if (!info) info = &units_.emplace_back(read_debug_info(module, *function.debug));
    const auto next = info->functions.lower_bound(function.body_line);
    if (next == info->functions.end() || !is_partly_own(next->second) ||
        next->first - function.body_line > std::ranges::count(function.body, '\n'))
      continue;
    scopes_[&function] = &next->second;
    read_body(module, function, next->second);
  }
}

bool Symbols::is_partly_own(const Scope& scope) const {
  return source(scope.declared.first) ||
         std::ranges::any_of(scope.children, [&](const Scope& in) { return is_partly_own(in); });
}

void Symbols::read_body(const ptx::Module& module, const ptx::Function& function, Scope& scope) {
  const ptx::Body body = ptx::parse_body(function);
  SourceLine line;
  const ptx::Instruction* result = nullptr;
  const auto end_statement = [&] {
    if (result) restore_bool(body, *result, line, scope.innermost(result->line));
    result = nullptr;
  };
  for (const ptx::Instruction& instruction : body.instructions) {
    if (instruction.own_loc && begins_statement(instruction)) {
      const auto file = module.files.find(instruction.own_loc->file);
      if (file != module.files.end() && source(file->second)) {
        const Scope& within = scope.innermost(instruction.line);
        // What comes just before an inlined call is its argument.
        if (result && within.inlined_depth() > scope.innermost(result->line).inlined_depth())
          result = nullptr;
        end_statement();
        line = {file->second, instruction.own_loc->line};
        statements_.push_back({line, &within});
      }
    }
    if (makes_bool(instruction))
      result = &instruction;
    else if (instruction.guard || (instruction.opcode != "mov" && instruction.opcode != "bra"))
      result = nullptr;
  }
  end_statement();
}

// nvcc records nothing for `bool inside = i < n`, though the statement leaves it in a register.
void Symbols::restore_bool(const ptx::Body& body, const ptx::Instruction& select,
                           const SourceLine& line, Scope& scope) const {
  const SourceText* text = source(line.first);
  const auto assignment = text ? text->assignment_on(line.second) : std::nullopt;
  const auto reg = std::ranges::find_if(body.names, [&](const auto& entry) {
    return entry.second.kind == ptx::Operand::reg && entry.second.index == select.operands[0].index;
  });
  if (!assignment || reg == body.names.end()) return;
  const bool declares = assignment->declared_on != 0;
  const SourceLine declared{line.first, assignment->declared_on};
  Variable* variable = nullptr;
  for (Scope* around = &scope; around && !variable; around = around->parent)
    for (Variable& other : around->variables)
      if (other.name == assignment->name && (!declares || other.declared == declared))
        variable = &other;
  if (!variable && declares)
    variable = &scope.variables.emplace_back(
        Variable{assignment->name, &builtin("bool"), false, declared, {}});
  if (variable && variable->type->plain().kind == Type::boolean)
    variable->locations.push_back(
        {Location::in_register, reg->first, 0, select.line + 1, select.line + 1});
}

Scope* Symbols::own_scope(const ptx::Function& function) const {
  const auto found = scopes_.find(&function);
  return found == scopes_.end() ? nullptr : found->second;
}

const SourceText* Symbols::source(const std::string& file) const {
  const auto found = sources_.find(file);
  return found == sources_.end() ? nullptr : &found->second;
}

std::optional<std::string> Symbols::definition(const std::string& name, const Scope* scope) const {
  if (const SourceText* text = scope ? source(scope->owner().declared.first) : nullptr) {
    const std::vector parameters = text->template_parameters(scope->owner().declared.second);
    const std::vector arguments = template_arguments(scope->owner().function);
    for (std::size_t i = 0; i < parameters.size() && parameters.size() == arguments.size(); ++i)
      if (parameters[i] == name) return arguments[i];
  }
  for (const DebugInfo& unit : units_)
    for (const Type* type : unit.enumerations)
      for (const auto& [enumerator, value] : type->enumerators)
        if (name == enumerator || name == type->name + "::" + enumerator)
          return std::to_string(value);
  std::vector<Definition> found;
  for (const auto& [file, text] : sources_)
    std::ranges::copy(definitions_in(text.words(), name), std::back_inserter(found));
  if (!std::ranges::all_of(found, &Definition::is_default))
    std::erase_if(found, std::mem_fn(&Definition::is_default));
  if (found.empty()) return std::nullopt;
  if (std::ranges::any_of(found, &Definition::is_conditional))
    throw Mistake("`" + name + "` is defined under an #if, which the debugger does not follow.");
  if (std::ranges::count(found, found[0].text, &Definition::text) != std::ssize(found))
    throw Mistake("`" + name +
                  "` has several definitions, and nvcc has not recorded which is meant.");
  return found[0].text;
}

std::vector<const Variable*> variables_in(const Scope* scope) {
  std::vector<const Variable*> variables;
  for (; scope; scope = scope->function.empty() ? scope->parent : nullptr)
    for (const Variable& variable : scope->variables) variables.push_back(&variable);
  return variables;
}

}  // namespace lab::inspector
