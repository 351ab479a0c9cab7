// All that is known of a program's names: its modules' debug information, and its own sources.
#pragma once

#include <functional>

#include "inspector/debug_info.hpp"
#include "inspector/source_text.hpp"
#include "protocol/debug.hpp"
#include "ptx/body.hpp"

namespace lab::inspector {

namespace debug = protocol::debug;

// The function's header has column 0.
inline bool begins_statement(const ptx::Instruction& instruction) {
  return instruction.own_loc && instruction.own_loc->line != 0 && instruction.own_loc->column != 0;
}

class Symbols {
 public:
  using Fetch = std::function<debug::Sources(const debug::SourcesWanted&)>;

  struct Statement {
    SourceLine line;
    const Scope* scope;
  };

  explicit Symbols(Fetch fetch) : fetch_(std::move(fetch)) {}
  void load(const ptx::Module& module);

  Scope* own_scope(const ptx::Function& function) const;    // Null if the user wrote none of it.
  const SourceText* source(const std::string& file) const;  // Null unless it is the user's.
  const std::vector<Statement>& statements() const { return statements_; }
  const std::list<DebugInfo>& units() const { return units_; }

  // As an expression: of a template's parameter, an enumerator, a constant or a macro.
  // Throws Mistake if the source leaves it in doubt.
  std::optional<std::string> definition(const std::string& name, const Scope* scope) const;

 private:
  bool is_partly_own(const Scope& scope) const;
  void read_body(const ptx::Module& module, const ptx::Function& function, Scope& scope);
  void restore_bool(const ptx::Body& body, const ptx::Instruction& select, const SourceLine& line,
                    Scope& scope) const;

  Fetch fetch_;
  std::vector<const ptx::Module*> loaded_;
  std::list<DebugInfo> units_;
  std::map<std::string, SourceText> sources_;
  std::map<const ptx::Function*, Scope*> scopes_;
  std::vector<Statement> statements_;
};

// Those that a name may mean in a scope, the innermost first.
std::vector<const Variable*> variables_in(const Scope* scope);

}  // namespace lab::inspector
