#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ptx/module.hpp"

namespace lab::ptx {

struct Operand {
  enum Kind : std::uint8_t {
    reg,       // `index` counts from 0 within the function
    literal,   //
    variable,  // `index` into Body::variables
    label,     // `index` of the instruction
    symbol,    // `name` is a module's variable or function, or a special register
    list,      // `items` of "{a, b}", "(a, b)", "a|p" or a table of labels
    sink,      // "_"
  };
  Kind kind = sink;
  bool negated = false;
  bool is_predicate = false;
  std::uint32_t index = 0;
  std::int64_t offset = 0;
  Literal value;
  std::string name;
  std::vector<Operand> items;  // Also the coordinates of "[map, {x, y}]".
};

inline constexpr std::uint32_t no_location = UINT32_MAX;

struct Location {
  std::uint64_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t inlined_at = no_location;
  auto operator<=>(const Location&) const = default;
};

struct Instruction {
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  std::uint32_t location = no_location;
  std::uint32_t line = 0;           // Of the module's text.
  std::optional<Location> own_loc;  // The .loc just before it, even one of line 0.
};

// A function with its names resolved, however its scopes were nested.
struct Body {
  std::uint32_t registers = 0;
  std::vector<Variable> variables;  // Results, then parameters, then what the body declares.
  std::vector<Instruction> instructions;
  std::vector<Location> locations;  // Each stands once, after the one that it was inlined at.
  std::unordered_map<std::string, Operand> names;  // Those of its outermost scope.
};

Body parse_body(const Function& function);

}  // namespace lab::ptx
