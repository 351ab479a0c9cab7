// Options that take a whole number. CLI11 would read 010 as octal, and let -1 wrap round.
#pragma once

#include <fmt/format.h>

#include <charconv>

#include "cli/arguments.hpp"

namespace lab::cli {

inline std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target,
                        const std::string& help, std::uint64_t least = 0,
                        std::uint64_t most = UINT64_MAX) {
  const auto read = [=, &target](const std::string& text) {
    const std::optional<std::uint64_t> number = whole_number(text);
    if (!number || *number < least || *number > most)
      throw support::UsageError(fmt::format("{} takes a whole number from {} to {}, not \"{}\".",
                                            name, least, most, text));
    const std::uint64_t value = *number;
    target = Target(value);
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("NUMBER");
}

}  // namespace lab::cli
