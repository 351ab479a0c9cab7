// CUDA source as tokens. Comments and preprocessor lines give none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace lab::classroom {

struct Token {
  enum Kind : std::uint8_t { word, number, literal, symbol };

  Kind kind = symbol;
  std::string_view text;  // Points into the source.
  // The other bracket of a pair of (), [] or {}. For any other token, its own index.
  std::size_t partner = 0;
  bool in_template = false;  // An angle bracket of a template, or between two.

  bool is(std::string_view other) const { return text == other; }
  bool is_any(std::initializer_list<std::string_view> others) const {
    return std::ranges::find(others, text) != others.end();
  }
};

std::vector<Token> tokens_of(std::string_view source);

}  // namespace lab::classroom
