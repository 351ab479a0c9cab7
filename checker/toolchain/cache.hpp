#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lab::toolchain {

// The compiled forms of one key: one for each state of the files that it includes. Entries appear
// whole or not at all, so several labs can share the cache. It only saves time: a damaged entry is
// dropped, and a cache that cannot be read or written is done without.
class Cache {
 public:
  struct Entry {
    std::filesystem::path binary;
    std::string compiled_in;
    std::string compiled_for = {};
  };

  explicit Cache(std::string key);

  std::optional<Entry> find() const;
  // Returns the binary's new place, or its old one if the cache cannot take it.
  std::filesystem::path store(const Entry& entry,
                              const std::vector<std::filesystem::path>& includes,
                              std::filesystem::file_time_type compiled_at) const;

 private:
  std::string key_;
  std::string prefix_;
  std::filesystem::path folder_;
};

}  // namespace lab::toolchain
