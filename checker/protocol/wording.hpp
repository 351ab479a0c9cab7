#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "protocol/diagnostic.hpp"
#include "protocol/finding.hpp"

namespace lab::protocol {

struct Words {
  std::string id;  // "out-of-bounds"
  Severity severity;
  std::string kind;
  std::string title;
  std::string message;
  std::string advice;
};

std::set<std::string> finding_kinds();  // That a run of a program can have.

// Throws std::out_of_range for an unknown id or a missing argument.
Words words_for(const Diagnostic& diagnostic);

}  // namespace lab::protocol
