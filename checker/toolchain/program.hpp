#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/card.hpp"
#include "protocol/finding.hpp"
#include "protocol/site.hpp"
#include "support/errors.hpp"
#include "support/temporary.hpp"

namespace lab::toolchain {

using protocol::Site;

// A function that a lesson asks for.
struct Function {
  std::string name;
  std::string parameters;   // As they demangle: "(int const*, unsigned long)".
  std::string declaration;  // As the learner should write it.
};

bool is_header(const std::filesystem::path& file);
bool is_host_source(const std::filesystem::path& file);  // C or C++, by its extension.

// nvcc passes names through a shell, so it is given a copy with a safe name, in a folder of its
// own. This turns the names that it knows back into the user's.
struct Staging {
  std::filesystem::path source;
  std::string text;
  std::vector<std::filesystem::path> user_folders = {};  // The file's own, then those of -I.
  std::string folder = {};
  std::string extension = ".cu";
  // A folder that holds a stranger's file and its headers, at any depth, and nothing else.
  std::filesystem::path tree = {};

  static std::string link_name(std::size_t user_folder) {
    return "folder" + std::to_string(user_folder);
  }
  std::string name() const;
  std::optional<std::filesystem::path> real_file(std::string_view staged) const;
  std::optional<protocol::Location> locate(std::string_view staged, unsigned line) const;
};

support::CannotJudge cannot_load(std::string_view loaders_words);

// A compiled file, or several that were linked.
class Program {
 public:
  struct Target {
    unsigned architecture = protocol::card::architecture;  // Of the PTX that the simulator gets.
    bool runs_on_card = true;
    unsigned standard = 20;  // Of C++.
    bool relocatable = false;
    bool specific = true;  // 90a in place of 90.
  };

  // `folder` holds a binary that the cache does not.
  Program(std::vector<Staging> stagings, std::filesystem::path binary, Target target,
          std::shared_ptr<const support::TemporaryFolder> folder = nullptr)
      : stagings_(std::move(stagings)),
        binaries_{{0, std::move(binary)}},
        target_(target),
        folder_(std::move(folder)) {}
  // One that came stripped, with no source.
  explicit Program(const std::filesystem::path& binary)
      : Program({Staging{binary, {}}}, binary, Target{}) {}
  // One that a project has built, from files that are where its lines say.
  static Program built_in_place(const std::filesystem::path& binary);
  void add_binary(std::uint64_t number, const std::filesystem::path& file) {
    binaries_[number] = file;
  }

  const std::filesystem::path& binary() const { return binaries_.at(0); }
  const Staging& staging() const { return stagings_[0]; }
  const std::filesystem::path& source() const { return staging().source; }
  const std::string& text() const { return staging().text; }
  // Where the names that these lines use may be declared.
  std::string text_around(const std::vector<protocol::Location>& locations) const;
  // The user's file that the compiler knew by this name, if it is one.
  std::optional<std::filesystem::path> own_file(const std::string& compiled) const;
  const Target& target() const { return target_; }
  unsigned architecture() const { return target_.architecture; }
  bool runs_on_card() const { return target_.runs_on_card; }

  // Its instructions that come from the user's own lines, and not from inside a library.
  std::string own_ptx() const;

  std::optional<protocol::Finding> why_missing(const Function& function) const;
  std::uint64_t offset_of(const Function& function) const;
  // The innermost line of each site in the user's own files, where it has one.
  std::vector<protocol::Location> locate(const std::vector<Site>& sites) const;
  // The library that the user's code called to get there: "thrust", "cub", or nothing.
  std::string_view library_called(const Site& site) const;

 private:
  const std::map<std::string, std::uint64_t>& functions_with(const std::string& word) const;
  std::vector<protocol::SourceLine> lines_at(const std::vector<std::uint64_t>& addresses) const;
  std::optional<protocol::Location> locate(const std::vector<std::uint64_t>& addresses) const;
  std::optional<protocol::Location> locate_line(const protocol::SourceLine& line) const;

  std::vector<Staging> stagings_;
  std::map<std::uint64_t, std::filesystem::path> binaries_;  // By the number in an address.
  Target target_;
  bool in_place_ = false;
  std::shared_ptr<const support::TemporaryFolder> folder_;
  mutable std::map<std::string, std::map<std::string, std::uint64_t>> functions_;  // By word.
  mutable std::map<std::vector<std::uint64_t>, std::optional<protocol::Location>> located_;
};

}  // namespace lab::toolchain
