#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/types.hpp"

namespace lab::ptx {

// How a name is seen from other modules. An `external` one is only declared here.
enum class Linkage : std::uint8_t { local, visible, weak, external };

struct Variable {
  // Part of the initial value that is another symbol's address.
  struct Relocation {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::string symbol;
    std::int64_t addend = 0;
    unsigned shift = 0;  // In a byte array, each byte of the address is named by itself.
  };

  std::string name;
  Space space = Space::global;
  std::size_t size = 0;  // 0 for `extern __shared__`, which the launch sizes.
  std::size_t align = 1;
  bool managed = false;
  Linkage linkage = Linkage::local;
  std::vector<std::byte> initial;  // The rest is zero.
  std::vector<Relocation> relocations;
};

// Reads a declaration from just after its state space, up to the ';', ',' or ')' that ends it.
Variable parse_variable(Lexer& lexer, Space space);

}  // namespace lab::ptx
