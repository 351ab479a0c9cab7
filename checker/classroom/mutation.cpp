#include "classroom/mutation.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "classroom/tokens.hpp"
#include "support/text.hpp"

namespace lab::classroom {
namespace {

// The tokens from `begin` up to, but not including, `end`.
struct Span {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }
};

using Symbols = std::initializer_list<std::string_view>;

bool ends_expression(const Token& token) {
  return token.is_any({";", ",", "?", ":", "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
                       "<<=", ">>=", "<<<", ">>>", "return", "else"}) &&
         !token.in_template;
}

std::string on_one_line(std::string_view text) {
  std::string joined;
  for (const std::string_view line : support::split_lines(text))
    joined += (joined.empty() ? "" : " ") + std::string(support::trim(line));
  return joined;
}

class Mutator {
 public:
  explicit Mutator(std::string_view source) : source_(source), tokens_(tokens_of(source)) {}

  std::vector<Mutant> run() {
    for (std::size_t i = 0; i < tokens_.size(); ++i)
      if (at(i).is("constexpr") && !at(i + 1).is("("))
        constants_.insert(at(find({i, tokens_.size()}, {"=", "{", ";"}) - 1).text);
    std::size_t heading = 0;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (at(i).is("{") && is_function({heading, i})) {
        mutate_body(inside(i));
        i = at(i).partner;
      }
      if (at(i).is_any({";", "{", "}"})) heading = i + 1;
      if (at(i).is("(")) i = at(i).partner;
    }
    std::ranges::stable_sort(mutants_, {}, &Mutant::line);
    return mutants_;
  }

 private:
  // Finding things. A file need not be well formed, so a place beyond it has an empty token.

  Token at(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i] : Token{.text = {}, .partner = i};
  }
  Span inside(std::size_t open) const { return {open + 1, std::max(at(open).partner, open + 1)}; }
  std::size_t after(std::size_t i) const { return std::max(at(i).partner, i) + 1; }

  std::string_view text(Span span) const {
    if (span.begin >= span.end || span.end > tokens_.size()) return {};
    return {at(span.begin).text.begin(), at(span.end - 1).text.end()};
  }
  std::string as_operand(Span span) const {
    return span.size() == 1 ? std::string(text(span)) : fmt::format("({})", text(span));
  }

  // The first of these outside any brackets, or the span's end.
  std::size_t find(Span span, Symbols symbols) const {
    for (std::size_t i = span.begin; i < span.end; i = after(i))
      if (at(i).is_any(symbols) && !at(i).in_template) return i;
    return span.end;
  }
  bool has(Span span, Symbols symbols) const { return find(span, symbols) != span.end; }
  bool mentions(Span span, Symbols symbols) const {
    for (std::size_t i = span.begin; i < span.end; ++i)
      if (at(i).is_any(symbols)) return true;
    return false;
  }

  // The expression that ends before, or starts after, an operator.
  Span left_of(std::size_t op, Symbols stops) const {
    std::size_t i = op;
    while (i > 0 && !at(i - 1).is_any({"(", "[", "{"}) && !at(i - 1).is_any(stops) &&
           !ends_expression(at(i - 1)) && !is_after_heading(i))
      i = at(i - 1).partner;
    return {i, op};
  }
  Span right_of(std::size_t op, Symbols stops) const {
    std::size_t i = op + 1;
    while (i < tokens_.size() && at(i).partner >= i && !at(i).is_any(stops) &&
           !ends_expression(at(i)))
      i = after(i);
    return {op + 1, i};
  }

  bool is_after_heading(std::size_t i) const {
    if (at(i - 1).is("}")) return at(i).kind == Token::word;
    return at(i - 1).is(")") && at(at(i - 1).partner - 1).is_any({"if", "for", "while"});
  }
  bool is_statement(Span span) const {
    return at(span.end).is(";") &&
           (at(span.begin - 1).is_any({";", "{", "else"}) || is_after_heading(span.begin));
  }
  bool is_function(Span heading) const {
    return has(heading, {"("}) && !has(heading, {"struct", "class", "union", "namespace", "enum"});
  }

  // Planting them.

  void plant(Mutant::Kind kind, Span span, std::string_view replacement) {
    const std::string_view old_text = text(span);
    if (old_text.empty()) return;
    for (const std::string_view other : {"//", "/*", "#"})
      if (old_text.find(other) != std::string_view::npos) return;
    const auto begin = std::size_t(old_text.data() - source_.data());
    const std::size_t end = begin + old_text.size();
    const std::string changed =
        fmt::format("{}{}{}", source_.substr(0, begin), replacement, source_.substr(end));
    const std::size_t line_start = source_.rfind('\n', begin) + 1;
    const auto shown = [&](std::string_view whole, std::size_t to) {
      return on_one_line(whole.substr(line_start, whole.find('\n', to) - line_start));
    };
    mutants_.push_back({kind, unsigned(std::ranges::count(source_.substr(0, begin), '\n')) + 1,
                        shown(source_, end), shown(changed, begin + replacement.size()), changed});
  }

  void mutate_body(Span body) {
    body_ = body;
    small_ = constants_;
    for (std::size_t i = body.begin; i < body.end; ++i) {
      const Token token = at(i);
      if (token.in_template) continue;
      if (token.is_any({"constexpr", "assert", "static_assert", "sizeof", "asm"})) {
        i = at(i + 1).is("(") ? at(i + 1).partner : find({i, body.end}, {";"});
      } else if (token.kind == Token::word) {
        drop_barrier(i);
        make_atomic_plain(i);
        narrow_type(i);
        if (token.is("if") && at(i + 1).is("(")) drop_if(inside(i + 1));
        if (token.is("for") && at(i + 1).is("(")) shorten_loop(inside(i + 1));
      } else {
        if (token.is_any({"&&", "||"})) drop_side(i);
        if (token.is("?")) drop_choice(i);
        if (token.is_any({"<", "<=", ">", ">="})) move_bound(i);
        if (token.is("/")) lose_round_up(i);
      }
    }
  }

  void drop_barrier(std::size_t name) {
    const Token token = at(name);
    if (token.is_any({"memory_order_acquire", "memory_order_release", "memory_order_acq_rel"}))
      plant(Mutant::barrier, {name, name + 1}, "memory_order_relaxed");
    const bool on_host = token.is_any({"cudaDeviceSynchronize", "cudaStreamSynchronize",
                                       "cudaEventSynchronize", "cudaStreamWaitEvent"});
    const bool on_device = token.text.starts_with("__threadfence") ||
                           token.is_any({"__syncthreads", "__syncwarp", "sync", "arrive_and_wait",
                                         "atomic_thread_fence", "__pipeline_wait_prior"});
    if ((!on_host && !on_device) || !at(name + 1).is("(")) return;
    const Span call{left_of(name, {}).begin, after(name + 1)};
    if (is_statement(call))
      plant(Mutant::barrier, call, "");
    else if (on_host)
      plant(Mutant::barrier, {name, call.end}, "cudaSuccess");
  }

  // A test that calls something may be there for the call, so that stays.
  void force(Span test, bool value) {
    bool calls = false;
    for (std::size_t i = test.begin; i < test.end; ++i)
      calls |= at(i).text.starts_with("cuda") && at(i + 1).is("(");
    plant(Mutant::guard, test,
          calls ? fmt::format("({}, {})", text(test), value) : fmt::format("{}", value));
  }

  void drop_if(Span test) {
    const std::size_t first = test.end + (at(test.end + 1).is("{") ? 2 : 1);
    if (has(test, {";"})) test.begin = find(test, {";"}) + 1;
    if (has(test, {"&&", "||", "="})) return;
    // Without its guard, an early way out is never taken, and anything else always is.
    const bool leaves = at(first).is_any({"return", "continue", "break", "throw"}) &&
                        !mentions({first, find({first, body_.end}, {";"})}, {"["});
    force(test, !leaves);
  }

  void drop_side(std::size_t op) {
    const std::string_view symbol = at(op).text;
    const bool is_reference = at(op - 1).text.end() == symbol.begin() &&
                              (symbol.end() != at(op + 1).text.begin() || at(op - 1).is("auto"));
    if (is_reference) return;
    const Span left = left_of(op, {symbol, "||"});
    const Span right = right_of(op, {symbol, "||"});
    if (!at(left.begin - 1).is(symbol) && !has(left, {"&&"})) force(left, symbol == "&&");
    if (!has(right, {"&&"})) force(right, symbol == "&&");
  }

  void drop_choice(std::size_t question) {
    const Span test = left_of(question, {});
    if (has(test, {"&&", "||"})) return;
    // The guarded arm is the one that reads memory, or else the one that is not a plain number.
    const Span first = right_of(question, {});
    const Span second = right_of(first.end, {});
    const bool guards_second =
        !mentions(first, {"["}) &&
        (mentions(second, {"["}) || (first.size() == 1 && at(first.begin).kind == Token::number));
    force(test, !guards_second);
  }

  void move_bound(std::size_t op) {
    const Span left = left_of(op, {"&&", "||"});
    const Span right = right_of(op, {"&&", "||"});
    if (at(op).is(">") && text(right) == "0" && at(right.end).is(";")) return;  // It never ends.
    if (at(right.end).is("?")) {  // For the larger of two, a tie makes no difference.
      const std::string_view chosen = text(right_of(right.end, {}));
      if (chosen == text(left) || chosen == text(right)) return;
    }
    const std::string_view symbol = at(op).text;
    plant(Mutant::off_by_one, {op, op + 1},
          fmt::format("{}{}", symbol[0], symbol.size() == 1 ? "=" : ""));
  }

  // (n + size - 1) / size, (n + 255) / 256 and n / size + 1.
  void lose_round_up(std::size_t slash) {
    const Span divisor = right_of(slash, {"+", "-", "*", "/"});
    if (at(divisor.end).is("+") && text(right_of(divisor.end, {})) == "1")
      plant(Mutant::off_by_one, {divisor.end + 1, divisor.end + 2}, "0");
    if (!at(slash - 1).is(")")) return;
    const Span sum = inside(at(slash - 1).partner);
    std::size_t plus = sum.end;
    for (std::size_t i = sum.begin; i < sum.end; i = after(i))
      if (at(i).is("+")) plus = i;
    const bool by_number = plus + 2 == sum.end && at(plus + 1).kind == Token::number &&
                           at(slash + 1).kind == Token::number;
    if (by_number || (plus != sum.end && at(sum.end - 2).is("-") && at(sum.end - 1).is("1")))
      plant(Mutant::off_by_one, {sum.begin - 1, slash}, as_operand({sum.begin, plus}));
  }

  // It depends only on constants and on the thread's place in its block.
  bool is_small(Span value) const {
    for (std::size_t i = value.begin; i < value.end; ++i)
      if (at(i).kind == Token::word && !at(i - 1).is(".") && !small_.contains(at(i).text))
        return false;
    return true;
  }

  bool is_changed_after(std::size_t name) const {
    for (std::size_t i = name + 1; i < body_.end; ++i)
      if (at(i).is(at(name).text) && !at(i - 1).is_any({"unsigned", "int"}) &&
          at(i + 1).is_any({"=", "+=", "-=", "*=", "|=", "^=", "<<="}))
        return true;
    return false;
  }

  bool is_pointed_to(std::size_t name) const {
    for (std::size_t i = name + 1; i < body_.end; ++i)
      if (at(i).is(at(name).text) && at(i - 1).is("&") && at(i - 2).is_any({"(", ","})) return true;
    return false;
  }

  void narrow_type(std::size_t first) {
    const auto is_type = [&](std::size_t i) {
      return at(i).is_any({"std", "::", "unsigned", "int", "long", "float", "double", "size_t",
                           "ptrdiff_t", "uint32_t", "int32_t", "uint64_t", "int64_t"});
    };
    if (!is_type(first) || is_type(first - 1) || at(first - 1).is("short")) return;
    std::size_t name = first;
    while (is_type(name)) ++name;
    if (at(name).kind != Token::word || !at(name + 1).is_any({"=", "[", ";", "{"})) return;
    const Span type{first, name};
    const auto narrow_to = [&](const char* other) { plant(Mutant::narrower_type, type, other); };
    if (!at(name + 1).is("[") && is_pointed_to(name)) return;  // That would not compile.
    if (has(type, {"float"})) return narrow_to("int");
    if (has(type, {"double"})) return narrow_to("float");

    const Span value{name + 1, find({name, body_.end}, {";"})};
    const bool is_counter = at(first - 2).is("for");
    if (at(name + 1).is_any({"=", "{"}) && is_small(value) &&
        (is_counter ? is_small({value.end + 2, find({value.end + 1, body_.end}, {";"})})
                    : !is_changed_after(name))) {
      small_.insert(at(name).text);
      return;
    }
    const bool is_unsigned = has(type, {"unsigned", "size_t", "uint32_t", "uint64_t"});
    const bool is_wide = has(type, {"long", "size_t", "ptrdiff_t", "uint64_t", "int64_t"});
    // A count of blocks always fits 32 bits; an index over the whole grid, or a sum, need not.
    if (is_wide && (mentions(value, {"blockIdx"}) || !has(type, {"size_t"})))
      narrow_to(is_unsigned ? "unsigned" : "int");
    // A counter that wraps round makes a loop endless, which is slow to find out.
    if (!is_counter) narrow_to(is_unsigned ? "unsigned short" : "short");
  }

  void shorten_loop(Span heading) {
    const Span start{heading.begin, find(heading, {";"})};
    const Span test{start.end + 1, find({start.end + 1, heading.end}, {";"})};
    const Span step{test.end + 1, heading.end};
    if (step.begin >= step.end || has(step, {","})) return;
    const std::size_t op = find(step, {"++", "--", "+=", "-=", "*=", "/=", "<<=", ">>="});
    if (op == step.end) return;
    const std::string_view counter = at(op == step.begin ? op + 1 : step.begin).text;
    const std::string_view symbol = at(op).text.substr(0, at(op).text.size() - 1);
    const std::string amount = at(op).is_any({"++", "--"}) ? "1" : as_operand({op + 1, step.end});

    if (const std::size_t equals = find(start, {"="}); at(equals - 1).is(counter)) {
      const Span value = right_of(equals, {});
      plant(Mutant::shorter_loop, value,
            fmt::format("{} {} {}", as_operand(value), symbol, amount));
    }
    if (at(test.begin).is(counter))
      plant(Mutant::shorter_loop, {test.begin, test.begin + 1},
            fmt::format("({} {} {})", counter, symbol, amount));
  }

  void make_atomic_plain(std::size_t name) {
    static const std::map<std::string_view, std::string_view> plain_forms{
        {"atomicAdd", "{0} += {1}"},          {"atomicSub", "{0} -= {1}"},
        {"atomicOr", "{0} |= {1}"},           {"atomicAnd", "{0} &= {1}"},
        {"atomicXor", "{0} ^= {1}"},          {"atomicExch", "{0} = {1}"},
        {"atomicMax", "{0} = max({0}, {1})"}, {"atomicMin", "{0} = min({0}, {1})"}};
    const auto form = plain_forms.find(at(name).text.substr(0, at(name).text.find('_')));
    if (form == plain_forms.end() || !at(name + 1).is("(")) return;
    const Span arguments = inside(name + 1);
    const Span pointer{arguments.begin, find(arguments, {","})};
    const std::string place = at(pointer.begin).is("&") && !has(pointer, {"+", "-"})
                                  ? std::string(text({pointer.begin + 1, pointer.end}))
                                  : "*" + as_operand(pointer);
    const std::string value = as_operand({pointer.end + 1, arguments.end});
    const std::string plain = fmt::format(fmt::runtime(form->second), place, value);
    const Span call{name, arguments.end + 1};
    plant(Mutant::plain_atomic, call,
          is_statement(call)
              ? plain
              : fmt::format("[&] {{ auto old_ = {}; {}; return old_; }}()", place, plain));
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::set<std::string_view> constants_{"threadIdx", "blockDim", "warpSize"};
  std::set<std::string_view> small_;  // With this function's variables that 16 bits would hold.
  Span body_{};
  std::vector<Mutant> mutants_;
};

}  // namespace

std::vector<Mutant> mutants_of(std::string_view source) { return Mutator(source).run(); }

std::vector<Mutant> sample_of(const std::vector<Mutant>& mutants, std::size_t most) {
  using Tally = std::array<std::size_t, Mutant::kind_names.size()>;
  Tally found{};
  for (const Mutant& mutant : mutants) ++found[mutant.kind];
  Tally wanted = found;
  for (std::size_t left = mutants.size(); left > most; --left) {
    std::size_t& largest = *std::max_element(wanted.begin() + Mutant::barrier + 1, wanted.end());
    if (largest != 0) --largest;
  }
  std::vector<Mutant> sample;
  Tally seen{};
  for (const Mutant& mutant : mutants) {
    const Mutant::Kind kind = mutant.kind;
    if (seen[kind]++ * wanted[kind] % found[kind] < wanted[kind]) sample.push_back(mutant);
  }
  return sample;
}

}  // namespace lab::classroom
