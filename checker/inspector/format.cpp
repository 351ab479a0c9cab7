#include "inspector/format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "inspector/expression.hpp"
#include "simulator/local_arrays.hpp"

namespace lab::inspector {
namespace {

constexpr std::ptrdiff_t most_shown = 200;
constexpr std::ptrdiff_t most_read = 100'000;
constexpr std::size_t fewest_repeats = 10;
constexpr unsigned deepest_shown = 20;  // References may lead in a circle.

std::string character_text(std::int64_t code) {
  const auto byte = static_cast<unsigned char>(code);
  if (byte == '\'' || byte == '\\') return fmt::format("{} '\\{}'", code, char(byte));
  return std::isprint(byte) ? fmt::format("{} '{}'", code, char(byte))
                            : fmt::format("{} '\\{:03o}'", code, byte);
}

// With as many digits as tell it from its neighbours.
std::string real_text(const Value& value) {
  const int digits = value.plain().size == sizeof(double) ? 17 : value.plain().size == 2 ? 5 : 9;
  return fmt::format("{:.{}g}", value.as_real(), digits);
}

std::string in_format(const Value& value, char letter) {
  const std::size_t spare = 64 - 8 * std::min(value.plain().size, sizeof(std::uint64_t));
  const std::uint64_t bits = value.as_whole() << spare >> spare;
  switch (letter) {
    case 'x': return fmt::format("{:#x}", bits);
    case 'o': return fmt::format("{:#o}", bits);
    case 't': return fmt::format("{:b}", bits);
    case 'u': return std::to_string(bits);
    case 'c': return character_text(std::int8_t(bits));
    default: return std::to_string(std::int64_t(bits << spare) >> spare);
  }
}

class Formatter {
 public:
  Formatter(const View& view, char letter) : view_(view), letter_(letter == 'f' ? '\0' : letter) {}

  std::string text_of(const Value& value, unsigned depth) {
    if (depth > deepest_shown) return "{...}";
    const Type& type = value.plain();
    if (type.kind == Type::array) return array_text(value, depth);
    if (type.kind == Type::record) return "{" + members_text(value, depth) + "}";
    --shown_;
    --read_;
    try {
      const Value known = view_.read(value);
      return known.is_set ? scalar_text(known) : unset_text;
    } catch (const NoValue&) {
      if (depth == 0) throw;
      return "<out of bounds>";
    }
  }

 private:
  std::string pointer_text(sim::Address address) const {
    const sim::Reached place = view_.reach(address);
    const sim::Address shown = sim::without_mark(address);
    if (!place.region || place.region->name.empty()) return fmt::format("{:#x}", shown);
    return fmt::format("{:#x} <{}{}>", shown, place.region->name,
                       place.offset != 0 ? fmt::format("{:+}", std::int64_t(place.offset)) : "");
  }

  std::string scalar_text(const Value& value) const {
    const Type& type = value.plain();
    if (!type.is_scalar()) return "<a " + value.type->spelling() + ">";
    if (letter_ != 0) return in_format(value, letter_);
    if (type.kind == Type::real) return real_text(value);
    const std::uint64_t bits = value.as_whole();
    if (type.kind == Type::pointer) return pointer_text(bits);
    if (type.kind == Type::character) return character_text(std::int64_t(bits));
    if (type.kind == Type::boolean && bits <= 1) return bits != 0 ? "true" : "false";
    for (const auto& [name, number] : type.enumerators)
      if (whole_value(type, number).as_whole() == bits) return name;
    return type.is_signed ? std::to_string(std::int64_t(bits)) : std::to_string(bits);
  }

  std::string members_text(const Value& record, unsigned depth) {
    std::vector<std::string> parts;
    for (const Type::Member& member : record.plain().members) {
      if (shown_ <= 0) return fmt::format("{}...", fmt::join(parts, ", "));
      const Value part = member_of(record, member, view_);
      parts.push_back(member.name.empty() ? members_text(part, depth + 1)
                                          : member.name + " = " + text_of(part, depth + 1));
    }
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  std::string array_text(const Value& array, unsigned depth) {
    std::vector<std::pair<std::string, std::size_t>> runs;
    std::size_t index = 0;
    for (; index < array.plain().count && shown_ > 0 && read_-- > 0; ++index) {
      const std::ptrdiff_t before = shown_;
      std::string text = text_of(element_of(array, index), depth + 1);
      if (runs.empty() || runs.back().first != text)
        runs.emplace_back(std::move(text), 1);
      else if (++runs.back().second >= fewest_repeats)
        shown_ = before;
    }
    std::vector<std::string> parts;
    for (const auto& [text, count] : runs) {
      if (count >= fewest_repeats)
        parts.push_back(fmt::format("{} <repeats {} times>", text, count));
      else
        parts.insert(parts.end(), count, text);
    }
    return fmt::format("{{{}{}}}", fmt::join(parts, ", "),
                       index < array.plain().count ? "..." : "");
  }

  const View& view_;
  char letter_;
  std::ptrdiff_t shown_ = most_shown;
  std::ptrdiff_t read_ = most_read;
};

}  // namespace

std::string format(const Value& value, const View& view, char letter) {
  if (!value.trouble.empty()) throw NoValue(value.trouble);
  return Formatter(view, letter).text_of(value, 0);
}

}  // namespace lab::inspector
