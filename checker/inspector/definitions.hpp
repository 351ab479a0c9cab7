// Macros, and constants outside any function, of which nvcc's debug information says nothing.
#pragma once

#include <span>

#include "inspector/source_text.hpp"

namespace lab::inspector {

struct Definition {
  std::string text;  // As an expression.
  bool is_conditional = false;
  bool is_default = false;  // It follows an #ifndef of its own name, so any other wins.
};

// The name may be qualified by its namespaces or its struct.
std::vector<Definition> definitions_in(std::span<const Word> words, const std::string& name);

}  // namespace lab::inspector
