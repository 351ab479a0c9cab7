// A message lists its members once, here, and json.hpp converts it by that list.
#pragma once

#include <tuple>

#define LAB_FIELDS(...)                                    \
  static constexpr const char* field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }          \
  auto fields() const { return std::tie(__VA_ARGS__); }

// For one that travels by itself, as {KEY: {...}}.
#define LAB_MESSAGE(its_key, ...)               \
  static constexpr const char* key = (its_key); \
  LAB_FIELDS(__VA_ARGS__)
