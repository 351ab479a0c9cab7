#include "ptx/link.hpp"

#include <set>
#include <utility>

namespace lab::ptx {
namespace {

using Renames = std::map<std::string, std::string, std::less<>>;

// As nvcc marks a file's static variables, so that the name is still shown plainly.
std::string made_unique(const std::string& name, std::size_t module) {
  const std::string id = std::to_string(module);
  return "__nv_static_" + std::to_string(id.size()) + "_" + id + "_" + name;
}

std::string relinked(std::string_view body, const Renames& renames, std::uint64_t first_file) {
  std::string text;
  std::size_t copied = 0;
  const auto replace = [&](std::string_view old_part, const std::string& new_part) {
    const auto start = std::size_t(old_part.data() - body.data());
    text.append(body, copied, start - copied) += new_part;
    copied = start + old_part.size();
  };
  for (Lexer lexer(body); lexer.peek().kind != Token::end;) {
    const Token token = lexer.take();
    const bool names_file = token.text == (token.kind == Token::directive ? "loc" : "inlined_at");
    if (names_file && lexer.peek().kind == Token::number) {
      const std::string_view number = lexer.peek().text;
      replace(number, std::to_string(first_file + lexer.integer()));
    } else if (token.kind == Token::name && renames.contains(token.text)) {
      replace(token.text, renames.find(token.text)->second);
    }
  }
  return text.append(body, copied);
}

void for_each_symbol(Module& module, auto visit) {
  for (Variable& variable : module.variables) visit(variable);
  for (Function& function : module.functions) visit(function);
}

void keep_apart(Module& module, std::size_t index, std::set<std::string>& taken,
                std::uint64_t first_file) {
  Renames renames;
  for_each_symbol(module, [&](auto& symbol) {
    if (symbol.linkage != Linkage::local || taken.insert(symbol.name).second) return;
    const std::string unique = made_unique(symbol.name, index);
    renames[std::exchange(symbol.name, unique)] = unique;
  });
  for (Function& function : module.functions)
    function.body = relinked(function.body, renames, first_file);
  if (!module.functions.empty() && module.functions[0].debug)
    module.functions[0].debug->renamed = renames;
  for (Variable& variable : module.variables)
    for (Variable::Relocation& relocation : variable.relocations)
      if (renames.contains(relocation.symbol)) relocation.symbol = renames[relocation.symbol];
}

// Linkage lists the stronger first.
template <class Symbol>
void merge(std::vector<Symbol>& from, std::vector<Symbol>& into,
           std::map<std::string, std::size_t>& places) {
  for (Symbol& symbol : from) {
    const auto [place, is_new] = places.emplace(symbol.name, into.size());
    if (is_new)
      into.push_back(std::move(symbol));
    else if (symbol.linkage < into[place->second].linkage)
      into[place->second] = std::move(symbol);
  }
}

}  // namespace

Module link(std::vector<Module> modules) {
  std::set<std::string> taken;
  for (Module& module : modules)
    for_each_symbol(module, [&](const auto& symbol) {
      if (symbol.linkage != Linkage::local) taken.insert(symbol.name);
    });
  Module whole;
  std::map<std::string, std::size_t> variable_places;
  std::map<std::string, std::size_t> function_places;
  for (Module& module : modules) {
    const std::uint64_t first_file = whole.files.empty() ? 0 : whole.files.rbegin()->first + 1;
    keep_apart(module, &module - modules.data(), taken, first_file);
    for (const auto& [index, name] : module.files) whole.files[first_file + index] = name;
    merge(module.variables, whole.variables, variable_places);
    merge(module.functions, whole.functions, function_places);
    whole.architecture = std::max(whole.architecture, module.architecture);
  }
  std::erase_if(whole.variables, [](const Variable& variable) {
    return variable.linkage == Linkage::external && variable.space != Space::shared;
  });
  return whole;
}

}  // namespace lab::ptx
