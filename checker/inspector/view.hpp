// One frame of one thread, at the present moment: its names, and the memory that it can reach.
#pragma once

#include "inspector/stack.hpp"
#include "inspector/value.hpp"
#include "simulator/instructions/addressing.hpp"

namespace lab::inspector {

std::vector<std::string> names_in(const Scope* scope, const Symbols& symbols);  // All it knows.

// Carries the names, so that the lab can suggest one.
struct UnknownName : Mistake {
  UnknownName(const std::string& message, std::string typed, std::vector<std::string> known)
      : Mistake(message), name(std::move(typed)), names(std::move(known)) {}
  std::string name;
  std::vector<std::string> names;
};

class View {
 public:
  View(const Tracker& tracker, const debug::Focus& focus);  // Throws NoValue for an absent thread.
  View(const Tracker& tracker, const sim::Warp* warp, unsigned lane)  // Of memory alone.
      : tracker_(tracker), warp_(warp), lane_(lane) {}

  const Symbols& symbols() const { return tracker_.symbols; }
  const Scope* scope() const { return scope_; }
  void take_names_from(const View& other);                   // Of a lane that is in the same call.
  std::optional<Value> find(const std::string& name) const;  // A variable, or one of CUDA's own.
  std::vector<const Variable*> locals() const;  // In the source's order, but for hidden ones.
  std::optional<Value> value_of(const Variable& variable) const;
  std::optional<Value> returned() const;

  Value read(Value value) const;             // Of a scalar. Throws NoValue if it is not there.
  Value referent(const Value& value) const;  // The value itself, unless it is a reference.
  sim::Reached reach(sim::Address address) const;
  debug::Cell cell_of(const Value& value) const;

 private:
  std::optional<Value> built_in(const std::string& name) const;
  std::optional<Value> argument(const Variable& parameter) const;
  Value from_registers(const Variable& variable, std::uint32_t slot) const;
  std::optional<Value> from_memory(const Variable& variable, const Location& location) const;

  const Tracker& tracker_;
  const sim::Warp* warp_ = nullptr;
  unsigned lane_ = 0;
  const Scope* scope_ = nullptr;
  Activation activation_{};
  std::uint32_t next_ = sim::nowhere;
};

}  // namespace lab::inspector
