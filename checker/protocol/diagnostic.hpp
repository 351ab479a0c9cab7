// What the simulator has to say about a program, as an id and arguments. The words are in
// diagnostics/, and only the lab reads them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/finding.hpp"
#include "protocol/site.hpp"

namespace lab::protocol {

// NOLINTBEGIN(performance-enum-size): these grow with every check.
enum class Id : std::uint16_t {  // NOLINT(performance-enum-size): the list grows.
#define LAB_DIAGNOSTIC(id, ...) id,
#include "protocol/diagnostics/all.inc"
};

inline Severity severity_of(Id id) {
  constexpr std::array severities{
#define LAB_DIAGNOSTIC(id, severity, ...) Severity::severity,
#include "protocol/diagnostics/all.inc"
  };
  return severities.at(std::size_t(id));
}

// For a diagnostic whose advice depends on the cause.
enum class Advice : std::uint16_t {  // NOLINT(performance-enum-size)
  usual,
#define LAB_ADVICE(id, text) id,
#include "protocol/diagnostics/all.inc"
};
// NOLINTEND(performance-enum-size)

// What {array} and {element} stand for.
struct Element {
  enum Unit : std::uint8_t { elements, bytes, scalar, local };

  std::string array;  // If it is empty, the lab looks for a name in the source.
  std::int64_t index = 0;
  Unit unit = elements;
  Argument argument = {};
  LAB_FIELDS(array, index, unit, argument)
};

inline constexpr const char* allocation_label = "allocated here";

struct Diagnostic {
  Id id;
  Advice advice = Advice::usual;
  std::map<std::string, std::string> arguments = {};
  std::vector<Site> sites = {};
  std::optional<Element> element = {};
  LAB_MESSAGE("diagnostic", id, advice, arguments, sites, element)
};

}  // namespace lab::protocol
