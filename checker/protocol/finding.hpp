// A mistake, in words, at the user's own lines.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lab::protocol {

// A line in the user's own files.
struct Location {
  std::string file;
  unsigned line = 0;
  std::string text;
  std::string label;  // Its part in the finding: "writes", "allocated here".
};

inline bool same_line(const Location& a, const Location& b) {
  return a.file == b.file && a.line == b.line;
}

struct Mismatch {
  std::string expected;
  std::string found;
};

// Only a `finding` fails a program. A `clue` is a note that may explain a wrong result.
enum class Severity : std::uint8_t { finding, note, clue };

struct Finding {
  std::string kind;     // docs/grading.md lists them.
  std::string title;    // A few words.
  std::string message;  // What happened.
  std::string advice;   // The likely cause, and what to do.
  std::vector<Location> locations = {};
  std::optional<std::size_t> size = {};  // The smallest input that was seen to give it.
  std::optional<Mismatch> mismatch = {};
  std::string shape = {};  // Of that input, if it has several sides.
  std::string id = {};     // Of a diagnostic of the simulator's.
  Severity severity = Severity::finding;

  const std::string& stable_id() const { return id.empty() ? kind : id; }
};

// One mistake shows at many instructions, in many launches and at many sizes.
inline bool same_mistake(const Finding& a, const Finding& b) {
  // A race is known by both its sides, whichever was seen first.
  const auto sides = [](const Finding& which) {
    return std::span(which.locations)
        .first(std::min<std::size_t>(which.locations.size(), which.kind == "race" ? 2 : 1));
  };
  const bool alike = a.id.empty() || b.id.empty() ? a.title == b.title : a.id == b.id;
  return alike && std::ranges::is_permutation(sides(a), sides(b), same_line);
}

}  // namespace lab::protocol
