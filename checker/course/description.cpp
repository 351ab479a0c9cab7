#include "course/description.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <regex>

namespace lab::course {

void Reads::add(std::size_t parameter, std::size_t at) {
  if (++count > most) throw TooMany{};
  if (first.size() < most_kept) first.push_back({parameter, at});
}

void Operand::overrun(std::size_t i) const {
  throw support::CannotJudge(
      fmt::format("The lesson's reference uses {}[{}], and `{}` has {} elements.", *name,
                  std::ptrdiff_t(i), *name, count));
}

void wrong_scalar_count(std::size_t given, std::size_t wanted) {
  throw support::CannotJudge(fmt::format(
      "The lesson's reference gives {} numbers for an element that has {}.", given, wanted));
}

Sizes sizes_in(const std::vector<Parameter>& parameters, const Operands& operands) {
  Sizes sizes;
  for (std::size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i].role == Parameter::size)
      sizes[parameters[i].name] =
          std::size_t(parameters[i].layout.fields[0].type.read(operands[i].bytes.data()));
  return sizes;
}

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled.get();
  for (const auto& [pattern, replacement] :
       {std::pair{"lab::course::Narrow<11>", "__half"},
        {"lab::course::Narrow<8>", "__nv_bfloat16"},
        {R"((lab::(\w+::)*)?\(anonymous namespace\)::|lab::(\w+::)*|^void )", ""}})
    name = std::regex_replace(name, std::regex(pattern), replacement);
  return name;
}

}  // namespace lab::course
