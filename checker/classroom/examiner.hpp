// Checks one file in a process of its own, which has its own cache and its own sandbox.
#pragma once

#include <optional>

#include "classroom/assignment.hpp"
#include "classroom/sandbox.hpp"

namespace lab::classroom {

inline constexpr const char* examine_command = "examine";

struct Ticket {
  std::filesystem::path lesson;
  std::filesystem::path reference;
  std::filesystem::path file;
  std::uint64_t seed = 0;
  Sandbox sandbox;
  std::string device = {};  // For CUDA_VISIBLE_DEVICES. Empty for the simulator alone.
  std::map<std::string, std::filesystem::path> headers =
      {};  // By their paths from the file's folder.
  Cases cases = {};
  // The lesson's own, for partial credit. If none is given, they are found, and each is tried.
  std::vector<std::string> groups = {};
};

// The result has the verdict, the feedback, what they were made with, the file's own PTX, and what
// group_checks.hpp adds. Throws CannotJudge if the machine fails.
nlohmann::json examine(const Ticket& ticket, std::size_t* peak_resident_bytes = nullptr);
int examine_here();  // The other end of that.

}  // namespace lab::classroom
