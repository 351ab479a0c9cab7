#pragma once

#include <optional>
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

// Throws std::out_of_range for an unknown id or a missing argument.
Words words_for(const Diagnostic& diagnostic);

}  // namespace lab::protocol
