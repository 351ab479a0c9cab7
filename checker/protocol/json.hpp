// Messages as JSON. Only the two ends of a channel need this header.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "protocol/fields.hpp"

namespace lab::protocol {

template <class T>
concept HasFields = requires { T::field_names; };

template <HasFields T, class Visit>
void for_each_field(T& value, Visit visit) {
  std::string_view names = T::field_names;
  const auto next_name = [&] {
    std::string name(names.substr(0, names.find(',')));
    names.remove_prefix(std::min(names.size(), name.size() + 2));
    return name;
  };
  std::apply([&](auto&... members) { (visit(next_name(), members), ...); }, value.fields());
}

// An optional member that is empty is left out. Every other must be there.
template <HasFields T>
void to_json(nlohmann::json& object, const T& value) {
  object = nlohmann::json::object();
  for_each_field(value, [&](const std::string& name, const auto& member) {
    if constexpr (requires { member.has_value(); }) {
      if (member) object[name] = *member;
    } else {
      object[name] = member;
    }
  });
}

template <HasFields T>
void from_json(const nlohmann::json& object, T& value) {
  for_each_field(value, [&](const std::string& name, auto& member) {
    if constexpr (requires { member.has_value(); }) {
      if (object.contains(name)) object.at(name).get_to(member.emplace());
    } else {
      object.at(name).get_to(member);
    }
  });
}

namespace debug {
using protocol::from_json;
using protocol::to_json;
}  // namespace debug

template <class... Messages>
nlohmann::json encode(const std::variant<Messages...>& message) {
  return std::visit([](const auto& which) { return nlohmann::json{{which.key, which}}; }, message);
}

template <class Variant>
bool is_one_of(const nlohmann::json& object) {
  return [&]<class... Messages>(std::type_identity<std::variant<Messages...>>) {
    return (object.contains(Messages::key) || ...);
  }(std::type_identity<Variant>{});
}

// Throws nlohmann::json::exception or std::out_of_range for anything but one of these messages.
template <class Variant, std::size_t index = 0>
Variant decode(const nlohmann::json& object) {
  if constexpr (index == std::variant_size_v<Variant>) {
    throw std::out_of_range("there is no such message");
  } else {
    using Message = std::variant_alternative_t<index, Variant>;
    if (object.contains(Message::key)) return object.at(Message::key).template get<Message>();
    return decode<Variant, index + 1>(object);
  }
}

// A program's own text need not be valid UTF-8.
inline std::string one_line(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace lab::protocol
