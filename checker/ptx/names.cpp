#include "ptx/names.hpp"

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>
#include <memory>

namespace lab::ptx {

std::string demangle(const std::string& symbol) {
  // Separate compilation puts a length, and that much about the file, before a static's name.
  if (constexpr std::string_view mark = "__nv_static_"; symbol.starts_with(mark)) {
    unsigned length = 0;
    const char* end = std::from_chars(&symbol[mark.size()], &symbol.back(), length).ptr;
    if (const std::size_t at = std::size_t(end - symbol.data()) + length + 2; at < symbol.size())
      return demangle(symbol.substr(at));
  }
  if (!symbol.starts_with("_Z")) return symbol;  // Or "i" would come back as "int".
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::string short_name(const std::string& symbol) {
  std::string name;
  int depth = 0;
  for (const char c : demangle(symbol)) {
    if (c == '<' || c == '(')
      ++depth;
    else if (c == '>' || c == ')')
      --depth;
    else if (depth == 0 && (c == ':' || c == ' '))
      name.clear();
    else if (depth == 0)
      name += c;
  }
  return name.empty() ? symbol : name;
}

std::string instance_name(const std::string& symbol) {
  constexpr std::size_t longest = 60;
  const std::string whole = demangle(symbol);
  std::string name = short_name(symbol);
  const std::size_t start = whole.find(name + "<");
  int depth = 0;
  for (std::size_t at = start; at < whole.size() && at - start < longest; ++at) {
    depth += whole[at] == '<';
    if (whole[at] == '>' && --depth == 0) return whole.substr(start, at + 1 - start);
  }
  return name;
}

}  // namespace lab::ptx
