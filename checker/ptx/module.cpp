#include "ptx/module.hpp"

#include <algorithm>
#include <charconv>

namespace lab::ptx {
namespace {

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept('(')) return parameters;
  while (!lexer.accept(')')) {
    if (!lexer.accept_directive("param")) lexer.fail("only .param parameters are supported");
    parameters.push_back(parse_variable(lexer, Space::param));
    lexer.accept(',');
  }
  return parameters;
}

void skip_parentheses(Lexer& lexer) {
  lexer.expect('(');
  for (std::size_t depth = 1; depth != 0; lexer.take()) {
    depth += lexer.at('(');
    depth -= lexer.at(')');
  }
}

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept_directive("visible")) return Linkage::visible;
  if (lexer.accept_directive("extern")) return Linkage::external;
  if (lexer.accept_directive("weak") || lexer.accept_directive("common")) return Linkage::weak;
  return Linkage::local;
}

void parse_function(Lexer& lexer, Module& module, bool is_kernel, Linkage linkage) {
  Function function;
  function.is_kernel = is_kernel;
  function.linkage = linkage;
  if (lexer.accept_directive("attribute")) skip_parentheses(lexer);
  function.results = parse_parameters(lexer);
  function.name = lexer.take(Token::name);
  function.parameters = parse_parameters(lexer);
  while (!lexer.at('{')) {
    if (lexer.accept(';')) return;
    if (lexer.accept_directive("maxntid") || lexer.accept_directive("reqntid")) {
      function.max_threads = lexer.integer();
      while (lexer.accept(',')) function.max_threads *= lexer.integer();
    } else if (lexer.accept_directive("reqnctapercluster")) {
      function.required_cluster = {std::uint32_t(lexer.integer()), 1, 1};
      for (std::size_t i = 1; i < 3 && lexer.accept(','); ++i)
        function.required_cluster[i] = std::uint32_t(lexer.integer());
    } else if (lexer.accept_directive("explicitcluster")) {
      function.explicit_cluster = true;
    } else if (lexer.accept_directive("maxclusterrank")) {
      function.max_cluster_rank = std::uint32_t(lexer.integer());
    } else if (lexer.accept_directive("maxnreg")) {
      function.max_registers = std::uint32_t(lexer.integer());
    } else if (lexer.accept_directive("pragma")) {
      lexer.skip_past(';');
    } else {
      lexer.take();
    }
  }
  function.body_line = lexer.line();
  function.body = lexer.skip_braces();
  module.functions.push_back(std::move(function));
}

// Paths outside ASCII arrive as octal escapes.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned code = static_cast<unsigned char>(text[i]);
    if (text[i] == '\\' && i + 1 < text.size()) {
      const char* digits = &text[i + 1];
      code = static_cast<unsigned char>(*digits);
      const char* last = digits + std::min<std::size_t>(3, text.size() - i - 1);
      i += std::max<std::ptrdiff_t>(1, std::from_chars(digits, last, code, 8).ptr - digits);
    }
    plain += char(code);
  }
  return plain;
}

template <class Items>
const typename Items::value_type* named(const Items& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Items::value_type::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const Function* Module::function(std::string_view name) const { return named(functions, name); }
const Variable* Module::variable(std::string_view name) const { return named(variables, name); }

Module parse_module(std::string_view text) {
  Module module;
  const auto debug = std::make_shared<DebugSections>();
  Lexer lexer(text);
  while (lexer.peek().kind != Token::end) {
    const Linkage linkage = parse_linkage(lexer);
    const std::string_view word = lexer.take(Token::directive);
    if (const auto space = space_named(word)) {
      module.variables.push_back(parse_variable(lexer, *space));
      module.variables.back().linkage = linkage;
      lexer.expect(';');
    } else if (word == "entry" || word == "func") {
      parse_function(lexer, module, word == "entry", linkage);
    } else if (word == "file") {
      const std::uint64_t index = lexer.integer();
      module.files[index] = unescape(lexer.take(Token::string));
      while (lexer.accept(',')) lexer.literal();
    } else if (word == "target") {
      const std::string_view target = lexer.take(Token::name);
      if (target.starts_with("sm_"))
        std::from_chars(target.data() + 3, target.data() + target.size(), module.architecture);
      while (lexer.accept(',')) lexer.take(Token::name);
    } else if (word == "section") {
      const std::string name(lexer.take().text);
      debug->text[name] = lexer.skip_braces();
    } else if (word == "version" || word == "address_size") {
      lexer.literal();
    } else {
      lexer.skip_past(';');
    }
  }
  if (debug->text.contains("debug_info")) {
    debug->files = module.files;
    for (Function& function : module.functions) function.debug = debug;
  }
  return module;
}

}  // namespace lab::ptx
