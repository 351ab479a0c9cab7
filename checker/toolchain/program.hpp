#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

// nvcc passes names through a shell, so it is given a copy with a safe name, in a folder of its
// own. This turns the names that it knows back into the user's.
struct Staging {
  std::filesystem::path source;
  std::string text;
  std::vector<std::filesystem::path> user_folders = {};  // The file's own, then those of -I.
  std::string folder = {};

  static std::string link_name(std::size_t user_folder) {
    return "folder" + std::to_string(user_folder);
  }
  std::string name() const;
  std::optional<std::filesystem::path> real_file(std::string_view staged) const;
  std::optional<protocol::Location> locate(std::string_view staged, unsigned line) const;
};

support::CannotJudge cannot_load(std::string_view loaders_words);

// A compiled file.
class Program {
 public:
  // `folder` holds a binary that the cache could not take.
  Program(Staging staging, std::filesystem::path binary, bool runs_on_card,
          std::shared_ptr<const support::TemporaryFolder> folder = nullptr)
      : staging_(std::move(staging)),
        binary_(std::move(binary)),
        runs_on_card_(runs_on_card),
        folder_(std::move(folder)) {}
  // One that came stripped, with no source.
  explicit Program(const std::filesystem::path& binary) : Program({binary, {}}, binary, true) {}

  const std::filesystem::path& binary() const { return binary_; }
  const std::filesystem::path& source() const { return staging_.source; }
  const std::string& text() const { return staging_.text; }
  bool runs_on_card() const { return runs_on_card_; }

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

  Staging staging_;
  std::filesystem::path binary_;
  bool runs_on_card_;
  std::shared_ptr<const support::TemporaryFolder> folder_;
  mutable std::map<std::string, std::map<std::string, std::uint64_t>> functions_;  // By word.
  mutable std::map<std::vector<std::uint64_t>, std::optional<protocol::Location>> located_;
};

}  // namespace lab::toolchain
