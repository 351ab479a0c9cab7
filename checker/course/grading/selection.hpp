// Narrows a check to some of a lesson's cases, or turns it to cases that the lesson lacks.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace lab::course {

// The groups that a description's cases fall into, for partial credit.
namespace group {
inline constexpr const char* empty = "empty";      // A side is 0.
inline constexpr const char* aligned = "aligned";  // Small, and each side is whole warps.
inline constexpr const char* ragged = "ragged";    // The other small shapes.
inline constexpr const char* values = "values";
inline constexpr const char* order = "order";
inline constexpr const char* large = "large";

inline bool is_of_description(std::string_view name) {
  return name == empty || name == aligned || name == ragged || name == values || name == order ||
         name == large;
}
}  // namespace group

// The cases of the answers row fall into named groups. A description has those above, and
// any other doctest case is a group by itself, under its title.
struct Selection {
  std::set<std::string> left_out = {};
  bool answers_only = true;                          // With the faults that they show.
  std::vector<std::vector<std::size_t>> sizes = {};  // A description is tried at these too.
  std::filesystem::path cases = {};                  // These are run in place of the lesson's.
  // If given, each group's name is added to it, and a description tries nothing.
  std::vector<std::string>* names = nullptr;
};

}  // namespace lab::course
