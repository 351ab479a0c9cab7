#pragma once

#include <string>

namespace lab::ptx {

// A symbol as C++ spells it, with its scopes and parameters.
std::string demangle(const std::string& symbol);

// A symbol as its author would say it: "partial" or "sum_blocks".
std::string short_name(const std::string& symbol);
// With a template's arguments, "scale<64>", unless they are too long to read.
std::string instance_name(const std::string& symbol);

}  // namespace lab::ptx
