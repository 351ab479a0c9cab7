// What a -G build says of its functions and variables. Its addresses are lines of the PTX.
#pragma once

#include <list>

#include "inspector/types.hpp"
#include "protocol/site.hpp"
#include "ptx/module.hpp"

namespace lab::inspector {

using protocol::SourceLine;

struct Location {
  enum Kind : std::uint8_t { in_register, in_memory, constant };
  Kind kind = constant;
  std::string name;         // Of the register, or of the symbol.
  std::uint64_t value = 0;  // The constant, or the offset from the symbol.
  std::uint32_t begin = 0;  // 0 if it is the variable's only place.
  std::uint32_t end = UINT32_MAX;
};

struct Variable {
  std::string name;
  const Type* type = nullptr;
  bool is_parameter = false;
  SourceLine declared;
  std::vector<Location> locations;
};

// A function, an inlined call of one, or a block within either.
struct Scope {
  std::string function;  // None for a block.
  const Type* result = nullptr;
  SourceLine declared;
  SourceLine called_at;  // If it is inlined.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Scope* parent = nullptr;
  std::list<Variable> variables;
  std::list<Scope> children;

  Scope& innermost(std::uint32_t address);
  const Scope& owner() const { return function.empty() ? parent->owner() : *this; }
  unsigned inlined_depth() const;
};

struct DebugInfo {
  std::map<std::uint32_t, Scope> functions;  // By where they begin.
  std::vector<Variable> globals;
  std::vector<const Type*> enumerations;

  bool has(const Scope* scope) const;
};

// Throws std::runtime_error if libdw cannot read it.
DebugInfo read_debug_info(const ptx::Module& module, const ptx::DebugSections& sections);

}  // namespace lab::inspector
