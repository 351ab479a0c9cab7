// What a simulated program tells the lab: one message a line, written as things happen, so that
// the report survives a program that exits or crashes.
#pragma once

#include <variant>

#include "protocol/diagnostic.hpp"
#include "protocol/launch.hpp"
#include "protocol/recording.hpp"

namespace lab::protocol {

inline constexpr const char* report_variable = "KERNEL_LAB_REPORT_FD";
inline constexpr int unsupported_status = 3;

// After either of these two, the program exits with `unsupported_status`.
struct Unsupported {
  std::string what;
  Site site;
  LAB_MESSAGE("unsupported", what, site)
};

struct OverLimit {
  Diagnostic why;
  LAB_MESSAGE("limit", why)
};

// The program then dies. A signal handler cannot allocate, so runtime/guard.cpp spells this out.
struct Crash {
  std::string stopped_for;  // "time", "memory" or "growth", if the runtime itself did it.
  bool null = false;
  std::optional<std::string> buffer;  // The device memory that the host touched; may be nameless.
  bool freed = false;
  std::vector<Location> locations;  // The lab fills these in, from the site.
  Site site = {};
  std::optional<int> signal = {};
  LAB_MESSAGE("crash", stopped_for, null, buffer, freed, site, signal)
};

using Report = std::variant<Launch, Listing, Event, Range, Diagnostic, Recording::Block,
                            Recording::Race, Recording::State, Unsupported, OverLimit, Crash>;

}  // namespace lab::protocol
