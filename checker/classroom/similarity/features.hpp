// What is left of an answer when its names, its layout and the order of its parts are taken away.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lab::classroom::similarity {

using Feature = std::uint64_t;
using Features = std::set<Feature>;

inline Feature feature_of(std::string_view text) { return std::hash<std::string_view>{}(text); }
inline Feature joined(Feature first, Feature second) {
  const Feature mixed = (first ^ (first >> 31) ^ 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9 + second;
  return (mixed ^ (mixed >> 29)) * 0x94d049bb133111eb;
}

struct Statement {
  Feature shape;  // Its tokens in any order, with each name of the author's own blanked.
  std::size_t begin;
  std::size_t end;
};

// source_features.cpp
std::vector<Statement> statements_in(std::string_view source);
Features uses_in(std::string_view source);     // Each pairs a declaration with a use of its name.
Features phrases_in(std::string_view source);  // Each is four words in a row of a comment.

// ptx_features.cpp. Each is an instruction, with those that compute its operands, up to three deep.
Features dataflow_in(std::string_view ptx);

}  // namespace lab::classroom::similarity
