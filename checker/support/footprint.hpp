// What a process and its descendants take of the machine.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace lab::support {

std::size_t resident_bytes(pid_t process);
std::vector<pid_t> family_of(pid_t eldest);

struct Footprint {
  std::size_t resident_bytes = 0;
  std::size_t nameless_bytes = 0;  // In files that are open and in no folder.
};
Footprint footprint_of_family(pid_t eldest);

// True also of a folder that holds too many files, or hides some.
bool holds_more_than(const std::filesystem::path& folder, std::size_t bytes);

}  // namespace lab::support
