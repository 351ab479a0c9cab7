// A kernel's printf, which knows less than the host's.
#include <cstdio>
#include <regex>
#include <set>

#include "simulator/instructions/system.hpp"

namespace lab::sim {
namespace {

constexpr int max_field_bytes = 1 << 16;
constexpr s32 most_arguments = 32;

template <class T>
std::string formatted(const std::string& conversion, T value) {
  const int size = std::snprintf(nullptr, 0, conversion.c_str(), value);
  std::string text(std::clamp(size, 0, max_field_bytes), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// Only the usual sizes, no `*` for a precision, and no size but `l` for a float.
bool card_knows(const std::string& conversion) {
  static const std::regex known(
      R"(%[-+ #0]*(\*|\d*)(\.\d*)?((h|l|ll)?[diouxX]|l?[aAeEfFgG]|[cps%]))");
  static std::set<std::string> seen;
  return seen.contains(conversion) ||
         (conversion.size() < 32 && std::regex_match(conversion, known) &&
          seen.insert(conversion).second);
}

// `conversion` runs from the '%' to its letter.
std::string convert(std::string_view conversion, Arguments& arguments) {
  const char letter = conversion.back();
  std::string host;
  bool wide = false;
  for (const char c : conversion.substr(0, conversion.size() - 1)) {
    if (c == '*')
      host += std::to_string(arguments.take<s32>());
    else if (c == 'l')
      wide = true;
    else
      host += c;
  }
  const auto is_one_of = [&](std::string_view letters) {
    return letters.find(letter) != letters.npos;
  };
  if (is_one_of("diouxX") && wide)
    return formatted(host + "ll" + letter, arguments.take<long long>());
  if (is_one_of("diouxXc")) return formatted(host + letter, arguments.take<int>());
  if (is_one_of("aAeEfFgG")) return formatted(host + letter, arguments.take<double>());
  if (letter == 'p') return formatted(host + letter, arguments.take<void*>());
  if (letter == 's') return formatted(host + letter, arguments.take_string().c_str());
  return "%";
}

void tell_of_value(Warp& warp, const Op& op, unsigned lane, const std::string& conversion,
                   std::span<const std::byte> value) {
  const auto offset = value.empty() ? 0 : std::size_t(value.data() - warp.stack().data);
  if (value.empty() || offset < warp.stack().size)
    warp.machine().notify(&Observer::on_printed,
                          Printed{warp, op, lane, conversion, offset, value.size()});
}

}  // namespace

void run_printf(Warp& warp, const Op& op, Mask lanes) {
  wait_for_earlier_blocks();
  for (const unsigned lane : each(lanes)) {
    Arguments call(warp, lane, outgoing(warp, op));
    call.take<s32>();  // The result's place.
    const std::string format = call.take_string();
    Arguments arguments(warp, lane, call.take<Address>());
    const auto complain = [&](Hazard::Kind kind, const std::string& text) {
      warp.machine().notify(
          &Observer::on_hazard,
          Hazard{.kind = kind, .warp = warp, .op = op, .lanes = bit(lane), .text = text});
    };
    std::string text;
    s32 conversions = 0;
    bool all_known = true;
    for (std::size_t i = 0; i < format.size(); ++i) {
      const std::size_t end = format[i] == '%'
                                  ? format.find_first_not_of("+- #0123456789.*'$hlzjtLq", i + 1)
                                  : format.npos;
      if (end == format.npos) {
        text += format[i];
        continue;
      }
      const std::string conversion = format.substr(i, end + 1 - i);
      const bool is_known = card_knows(conversion);
      // What ends in no letter, as "50%\n" does, is printed as it stands.
      if (!is_known && std::isalpha(static_cast<unsigned char>(format[end])))
        complain(Hazard::unknown_format, conversion);
      all_known &= is_known;
      if (Arguments width = arguments; all_known && conversion.find('*') != conversion.npos) {
        width.take<s32>();
        tell_of_value(warp, op, lane, conversion, width.last());
      }
      text += is_known ? convert(conversion, arguments) : conversion;
      if (is_known && format[end] != '%') {
        ++conversions;
        if (all_known) tell_of_value(warp, op, lane, conversion, arguments.last());
      }
      i = end;
    }
    if (conversions > most_arguments) complain(Hazard::long_format, std::to_string(conversions));
    give_result(warp, op, lane, conversions);
    warp.machine().print(text);
  }
}

}  // namespace lab::sim
