// A rough reading of C++ source: enough to take a starter apart. No verdict depends on it.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace lab::course {

// A directive, a declaration or a definition, outside all braces.
struct Declaration {
  std::string comment;  // The lines just above it.
  std::string text;
  std::string code;      // The same, by code_of().
  std::size_t body = 0;  // Where a function's body begins. For anything else it is 0.

  bool is_directive() const { return code.starts_with('#'); }
  std::string name() const;  // Empty if it declares nothing.
};

// Spaces take the place of comments and of what literals hold, so every offset stays.
std::string code_of(const std::string& source);
std::set<std::string> identifiers_in(const std::string& code);
std::vector<Declaration> outline_of(const std::string& source);

}  // namespace lab::course
