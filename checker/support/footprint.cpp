#include "support/footprint.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <vector>

namespace lab::support {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t bytes_per_block = 512;
constexpr std::size_t most_files = 2000;

// Not every kernel lists a process's children, so every process is asked for its parent.
std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (fs::directory_iterator at("/proc", ignored), end; at != end; at.increment(ignored)) {
    const auto process = pid_t(std::strtol(at->path().filename().c_str(), nullptr, 10));
    if (process == 0) continue;
    std::ostringstream stat;  // ID (NAME) STATE PARENT, where NAME may hold anything.
    stat << std::ifstream(at->path() / "stat").rdbuf();
    char state = 0;
    pid_t parent = 0;
    if (std::istringstream(stat.str().substr(stat.str().rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, process);
  }
  return children;
}

}  // namespace

std::size_t resident_bytes(pid_t process) {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total >> resident;
  return resident * std::size_t(getpagesize());
}

std::vector<pid_t> family_of(pid_t eldest) {
  std::multimap<pid_t, pid_t> children = children_by_parent();
  std::vector<pid_t> family{eldest};
  for (std::size_t i = 0; i < family.size(); ++i)
    while (const auto child = children.extract(family[i])) family.push_back(child.mapped());
  return family;
}

Footprint footprint_of_family(pid_t eldest) {
  std::map<std::pair<dev_t, ino_t>, std::size_t> nameless;
  Footprint footprint;
  for (const pid_t process : family_of(eldest)) {
    footprint.resident_bytes += resident_bytes(process);
    std::error_code ignored;
    for (fs::directory_iterator at(fmt::format("/proc/{}/fd", process), ignored), end; at != end;
         at.increment(ignored))
      if (struct stat file{}; stat(at->path().c_str(), &file) == 0 && file.st_nlink == 0)
        nameless[{file.st_dev, file.st_ino}] = file.st_blocks * bytes_per_block;
  }
  for (const auto& [file, bytes] : nameless) footprint.nameless_bytes += bytes;
  return footprint;
}

bool holds_more_than(const fs::path& folder, std::size_t bytes) {
  std::size_t files = 0;
  std::size_t used = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    if (struct stat file{}; lstat(at->path().c_str(), &file) == 0)
      used += file.st_blocks * bytes_per_block;
    if (++files > most_files || used > bytes) return true;
  }
  return error == std::errc::permission_denied || error == std::errc::filename_too_long;
}

}  // namespace lab::support
