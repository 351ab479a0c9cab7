#include "ptx/body.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace lab::ptx {
namespace {

constexpr std::size_t max_nesting = 200;
constexpr std::uint32_t max_registers = 1 << 20;

Operand make(Operand::Kind kind, std::size_t index = 0) {
  Operand operand;
  operand.kind = kind;
  operand.index = std::uint32_t(index);
  return operand;
}

class BodyParser {
 public:
  explicit BodyParser(const Function& function) : lexer_(function.body, function.body_line) {
    scopes_.emplace_back();
    for (const Variable& result : function.results) declare(result);
    for (const Variable& parameter : function.parameters) declare(parameter);
  }

  Body parse() {
    lexer_.expect('{');
    parse_scope();
    return std::move(body_);
  }

 private:
  using Names = std::unordered_map<std::string, Operand>;
  using Position = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>;

  void declare(Variable variable) {
    scopes_.back()[variable.name] = make(Operand::variable, body_.variables.size());
    body_.variables.push_back(std::move(variable));
  }

  void parse_scope() {
    if (scopes_.size() > max_nesting) lexer_.fail("scopes are nested too deeply");
    scopes_.emplace_back();
    const std::size_t first = body_.instructions.size();
    Names labels;
    while (!lexer_.accept('}')) {
      if (lexer_.accept('{'))
        parse_scope();
      else if (lexer_.peek().kind == Token::directive)
        parse_directive();
      else if (!lexer_.accept(';'))
        parse_statement(labels);
    }
    // A label may be used before it stands, so labels are resolved as their scope closes.
    if (!labels.empty())
      for (std::size_t i = first; i < body_.instructions.size(); ++i)
        for (Operand& operand : body_.instructions[i].operands) resolve(operand, labels);
    if (scopes_.size() == 2) body_.names = std::move(scopes_.back());
    scopes_.pop_back();
  }

  static void resolve(Operand& operand, const Names& labels) {
    const auto replace = [&](Operand& use) {
      if (use.kind != Operand::symbol) return;
      if (const auto found = labels.find(use.name); found != labels.end()) use = found->second;
    };
    replace(operand);
    for (Operand& item : operand.items) replace(item);
  }

  void parse_directive() {
    const std::string_view word = lexer_.take().text;
    if (word == "loc") {
      parse_location();
    } else if (word == "reg") {
      parse_registers();
    } else if (const auto space = space_named(word)) {
      declare(parse_variable(lexer_, *space));
    } else {
      lexer_.skip_past(';');
    }
  }

  void parse_registers() {
    bool is_predicate = false;
    while (lexer_.peek().kind == Token::directive) is_predicate |= lexer_.take().text == "pred";
    const auto add = [&](const std::string& name) {
      if (body_.registers == max_registers) lexer_.fail("too many registers");
      Operand& reg = scopes_.back()[name] = make(Operand::reg, body_.registers++);
      reg.is_predicate = is_predicate;
    };
    do {
      const std::string name(lexer_.take(Token::name));
      if (lexer_.accept('<')) {
        const std::uint64_t count = lexer_.integer(max_registers);
        for (std::uint64_t i = 0; i < count; ++i) add(name + std::to_string(i));
        lexer_.expect('>');
      } else {
        add(name);
      }
    } while (lexer_.accept(','));
  }

  Position parse_position() { return {lexer_.integer(), lexer_.integer(), lexer_.integer()}; }

  std::uint32_t intern(const Position& position, std::uint32_t inlined_at) {
    const auto [file, line, column] = position;
    const Location location{file, line, column, inlined_at};
    const auto [found, added] = interned_.emplace(location, body_.locations.size());
    if (added) body_.locations.push_back(location);
    return latest_[position] = found->second;
  }

  void parse_location() {
    const Position position = parse_position();
    std::uint32_t inlined_at = no_location;
    while (lexer_.accept(',')) {
      if (lexer_.take(Token::name) == "inlined_at") {
        const Position caller = parse_position();
        inlined_at = latest_.contains(caller) ? latest_[caller] : intern(caller, no_location);
      } else {
        lexer_.take();
        lexer_.signed_offset();
      }
    }
    own_loc_ = {std::get<0>(position), std::get<1>(position), std::get<2>(position)};
    // Line 0 marks code that belongs to no line; the line before is the best guess.
    if (std::get<1>(position) != 0) location_ = intern(position, inlined_at);
  }

  void parse_statement(Names& labels) {
    Instruction instruction;
    instruction.line = lexer_.line();
    if (lexer_.accept('@')) instruction.guard = parse_simple();
    instruction.opcode = lexer_.take(Token::name);
    if (lexer_.accept(':')) {
      labels[instruction.opcode] = parse_label();
      return;
    }
    while (lexer_.peek().kind == Token::directive)
      instruction.modifiers.emplace_back(lexer_.take().text);
    if (!lexer_.at(';')) {
      do instruction.operands.push_back(parse_operand());
      while (lexer_.accept(','));
    }
    lexer_.expect(';');
    instruction.location = location_;
    instruction.own_loc = std::exchange(own_loc_, {});
    body_.instructions.push_back(std::move(instruction));
  }

  Operand parse_label() {
    if (lexer_.accept_directive("branchtargets")) return parse_list(';');
    return make(Operand::label, body_.instructions.size());
  }

  Operand parse_list(char close) {
    Operand list = make(Operand::list);
    while (!lexer_.accept(close)) {
      list.items.push_back(parse_simple());
      lexer_.accept(',');
    }
    return list;
  }

  Operand parse_operand() {
    if (lexer_.accept('{')) return parse_list('}');
    if (lexer_.accept('(')) return parse_list(')');
    const bool address = lexer_.accept('[');
    Operand operand = parse_simple();
    if (address) {
      // A tensor's address goes on with coordinates. A texture's may hold more, which is not used.
      if (lexer_.accept(',') && lexer_.accept('{')) operand.items = parse_list('}').items;
      lexer_.skip_past(']');
    } else if (lexer_.accept('|')) {
      Operand both = make(Operand::list);
      both.items = {operand, parse_simple()};
      return both;
    }
    return operand;
  }

  Operand parse_simple() {
    const bool negated = lexer_.accept('!');
    Operand operand = make(Operand::literal);
    if (lexer_.peek().kind == Token::name)
      operand = look_up(std::string(lexer_.take().text));
    else
      operand.value = lexer_.literal();
    if (operand.kind == Operand::symbol && lexer_.peek().kind == Token::directive)
      operand.name.append(".").append(lexer_.take().text);
    operand.offset = lexer_.signed_offset();
    operand.negated = negated;
    return operand;
  }

  Operand look_up(const std::string& name) const {
    if (name == "_") return make(Operand::sink);
    for (std::size_t i = scopes_.size(); i-- > 0;)
      if (const auto found = scopes_[i].find(name); found != scopes_[i].end()) return found->second;
    Operand operand = make(Operand::symbol);
    operand.name = name;
    return operand;
  }

  Lexer lexer_;
  Body body_;
  std::vector<Names> scopes_;
  std::map<Location, std::uint32_t> interned_;
  std::map<Position, std::uint32_t> latest_;
  std::uint32_t location_ = no_location;
  std::optional<Location> own_loc_;
};

}  // namespace

Body parse_body(const Function& function) { return BodyParser(function).parse(); }

}  // namespace lab::ptx
