// Writes a program that runs each form of programs/forms.txt, which describes the notation.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

#include "tests/generators.hpp"
#include "tests/support.hpp"

namespace lab::tests {
namespace {

constexpr std::size_t forms_per_kernel = 50;
constexpr std::size_t cases = 1024;  // These two are as in programs/forms.cuh.
constexpr std::size_t slots = 6;
const Words kinds{"b16",    "b32", "b64", "pred",  "tiny", "amount", "f16x2",
                  "bf16x2", "f32", "f64", "angle", "mild", "mild64"};

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

using Lists = std::map<std::string, Words>;

// Makes <NAME> the list's item at this place, and <NAME:a|b> the word at the same place.
std::string with_item(const std::string& line, const std::string& name, const Words& items,
                      std::size_t place) {
  std::string text = replaced(line, "<" + name + ">", items[place]);
  const std::regex parallel("<" + name + ":([^>]*)>");
  for (std::smatch match; std::regex_search(text, match, parallel);)
    text = match.prefix().str() + split(match.str(1), '|').at(place) + match.suffix().str();
  return text;
}

void expand(const std::string& line, const Lists& lists, Words& forms) {
  static const std::regex choice(R"(<(\w)[>:]|\[([^\]]*)\])");
  std::smatch match;
  if (!std::regex_search(line, match, choice)) return forms.push_back(line);
  const Words items = match[1].matched ? lists.at(match.str(1)) : split(match.str(2), '|');
  for (std::size_t i = 0; i < items.size(); ++i)
    expand(match[1].matched ? with_item(line, match.str(1), items, i)
                            : match.prefix().str() + items[i] + match.suffix().str(),
           lists, forms);
}

// Of the register that holds it; a predicate travels in 32 bits.
unsigned bits_of(const std::string& type) {
  if (type.ends_with("64")) return 64;
  return type.ends_with("16") || type.ends_with('8') ? 16 : 32;
}

std::size_t pool_offset(const std::string& type, std::size_t slot) {
  auto kind = std::ranges::find(kinds, type);
  if (kind == kinds.end())
    kind = std::ranges::find(
        kinds, type.ends_with("f16") ? type + "x2" : fmt::format("b{}", bits_of(type)));
  return (std::size_t(kind - kinds.begin()) * slots + slot) * cases;
}

// Calls `visit(is_result, type, number)` for each operand, and puts what it returns in its place.
template <class Visit>
std::string with_operands(std::string text, Visit visit) {
  static const std::regex operand(R"(([=?])(\w+))");
  std::array<std::size_t, 2> seen{};
  std::string done;
  for (std::smatch match; std::regex_search(text, match, operand); text = match.suffix()) {
    const bool is_result = match.str(1) == "=";
    done += match.prefix().str() + visit(is_result, match.str(2), seen[is_result]++);
  }
  return done + text;
}

std::string cpp_statement(const std::string& expression, std::size_t index) {
  return with_operands(expression,
                       [&](bool is_result, const std::string& type, std::size_t number) {
                         if (is_result)
                           return fmt::format("results[{}] = to_word(", index * 2 * cases);
                         const char* name = type == "b32" || type == "amount" ? "int"
                                            : bits_of(type) == 64             ? "double"
                                                                              : "float";
                         return fmt::format("from_word<{}>(pools[{}])", name,
                                            pool_offset(type, number));
                       }) +
         ");";
}

std::string ptx_statement(const std::string& form, std::size_t index) {
  std::string before = form.find("@local") != std::string::npos ? ".local .b64 own; " : "";
  std::string after;
  std::string body = with_operands(
      std::regex_replace(form, std::regex("%"), "%%"),
      [&](bool is_result, const std::string& type, std::size_t number) {
        const std::string name = fmt::format("{}{}", is_result ? "r" : "a", number);
        const bool is_predicate = type == "pred";
        before += fmt::format(".reg .b{} {}; .reg .pred p{}; ", bits_of(type), name, name);
        if (is_result) {
          if (is_predicate) after += fmt::format("selp.b32 {0}, 1, 0, p{0}; ", name);
          after += fmt::format("st.b{} [%1+{}], {}; ", bits_of(type),
                               8 * (index * 2 + number) * cases, name);
        } else {
          before += fmt::format("ld.b{} {}, [%0+{}]; ", bits_of(type), name,
                                8 * pool_offset(type, number));
          if (is_predicate) before += fmt::format("setp.ne.b32 p{0}, {0}, 0; ", name);
        }
        return is_predicate ? "p" + name : name;
      });
  for (const auto& [cell, address] :
       {std::pair{"@global", "[%2]"}, {"@shared", "[%3]"}, {"@local", "[own]"}})
    body = std::regex_replace(body, std::regex(cell), address);
  return fmt::format(
      R"(asm volatile("{{ {}{}; {}}}" :: "l"(pools), "l"(results), "l"(cells), "r"(shared) : "memory");)",
      before, body, after);
}

}  // namespace

Words all_forms(const std::string& text) {
  Lists lists;
  Words forms;
  for (const std::string& line : split(text, '\n')) {
    if (line.empty() || line[0] == '#') continue;
    if (line.substr(1, 3) == " = ")
      lists[line.substr(0, 1)] = split(line.substr(4), ' ');
    else
      expand(line, lists, forms);
  }
  return forms;
}

std::string forms_program(const std::string& text) {
  const Words forms = all_forms(text);
  std::string program = "#include \"forms.cuh\"\n";
  std::string names;
  std::string kernels;
  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (i % forms_per_kernel == 0) {
      kernels += fmt::format("kernel{}, ", i);
      program +=
          fmt::format(R"(__global__ void kernel{}(const Word* pools, Word* results, Word* cells) {{
  __shared__ Word tile[threads];
  const auto shared = unsigned(__cvta_generic_to_shared(&tile[threadIdx.x]));
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  pools += thread, results += thread, cells += thread;
)",
                      i);
    }
    const std::string form = std::regex_replace(forms[i], std::regex(R"(^~\S+ \S+ )"), "");
    program +=
        (form.starts_with("c++") ? cpp_statement(form.substr(4), i) : ptx_statement(form, i)) +
        "\n";
    if ((i + 1) % forms_per_kernel == 0 || i + 1 == forms.size()) program += "}\n";
    names += fmt::format("{{\"{}\", {}}},\n", forms[i], forms[i][0] == '~');
  }
  return program + fmt::format(
                       "const Form forms[] = {{{}}};\nint main(int argc, char**) {{ return "
                       "run_forms({{\"{}\"}}, {{std::begin(forms), std::end(forms)}}, {{{}}}, argc "
                       "> 1); }}\n",
                       names, fmt::join(kinds, "\", \""), kernels);
}

}  // namespace lab::tests
