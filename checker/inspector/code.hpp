// A decoded kernel beside its debug information: what each op means in the source.
#pragma once

#include <unordered_map>

#include "inspector/symbols.hpp"
#include "simulator/program.hpp"

namespace lab::inspector {

// A variable takes the value of a register, or a constant. nvcc's location lists go by the order
// of the text, and are wrong wherever paths meet; but each entry starts at the right place.
struct Binding {
  std::uint32_t slot;
  std::optional<sim::Reg> reg;
  std::uint64_t constant = 0;
  bool assigns = false;             // Otherwise the value has only moved between its own registers.
  std::uint64_t mask = UINT64_MAX;  // Only the lowest bit of a predicate counts.
};

// What holds just before an op.
struct Point {
  const Scope* scope = nullptr;  // Null in a function that the user wrote none of.
  unsigned depth = 0;            // Of inlining.
  std::uint32_t statement = 0;   // That begins here, if any: a line of the user's in one call.
  bool is_turn = false;          // The head of a loop that lies wholly on one line.
  bool passes_unset = false;     // Its result is unset if an input is.
  std::vector<const Scope*> enters;
  std::vector<std::uint32_t> forgets;  // Slots.
  std::vector<Binding> bindings;
};

class Code {
 public:
  Code(const sim::Program& kernel, const Symbols& symbols);

  const SourceLine& line_of(std::uint32_t statement) const { return lines_[statement]; }
  std::optional<std::uint32_t> slot_of(const Variable& variable) const;
  // The next statement's op, if nothing but moves and jumps lies before it.
  std::uint32_t upcoming(std::uint32_t pc) const;

  const sim::Program& program;
  std::vector<Point> points;  // By op.

 private:
  struct Span {
    std::uint32_t first;
    std::uint32_t end;
  };

  void find_statements(Span ops, const ptx::Body& body, const Symbols& symbols);
  void follow_scope(Span ops, const ptx::Body& body, const Scope& scope, const Symbols& symbols);
  std::uint32_t follow_variable(Span ops, const ptx::Body& body, const Variable& variable);
  std::uint32_t first_op_from(Span ops, std::uint32_t address) const;

  std::vector<SourceLine> lines_{1};
  std::unordered_map<const Variable*, std::uint32_t> slots_;
};

}  // namespace lab::inspector
