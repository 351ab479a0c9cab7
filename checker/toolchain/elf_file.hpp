// A compiled file's symbols and lines, read with elfutils.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/frames.hpp"
#include "protocol/site.hpp"
#include "support/process.hpp"

struct Dwarf;
struct Elf;

namespace lab::toolchain {

// The file may be a stranger's, so no other that it names is ever opened.
class ElfFile {
 public:
  explicit ElfFile(const std::filesystem::path& file);  // Throws CannotJudge if it is none.

  // The addresses of the functions that have `word` in their names, by demangled name.
  std::map<std::string, std::uint64_t> functions_with(std::string_view word) const;
  // The address's own line, and then that of each call through which it was inlined.
  std::vector<protocol::SourceLine> lines_at(std::uint64_t address) const;
  // Of the functions that are the user's own, where each variable has a place to itself.
  std::vector<protocol::HostFrame> frames() const;
  std::span<const std::byte> section(std::string_view name) const;  // Empty if there is none.

 private:
  support::Descriptor descriptor_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;  // Null if it has no lines.
};

}  // namespace lab::toolchain
