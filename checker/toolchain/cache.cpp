#include "toolchain/cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "config.hpp"
#include "support/files.hpp"
#include "support/temporary.hpp"
#include "support/text.hpp"

namespace lab::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 400;
constexpr std::uintmax_t room_to_compile = std::uintmax_t{128} << 20;
constexpr std::chrono::minutes maybe_in_use{15};

std::string digest_of_file(const fs::path& file) {
  return support::digest(support::read_file(file).value_or("missing"));
}

// The manifest has the folder and the target of the compilation, then a line "DIGEST FILE" for each
// include.
bool still_holds(std::string_view line) {
  const std::size_t space = line.find(' ');
  return line.substr(0, space) == digest_of_file(line.substr(space + 1));
}

// Of all that is taken from an entry, and of whether it can be run.
std::string checksum_of(const fs::path& entry) {
  std::error_code ignored;
  const fs::perms mode = fs::status(entry / "binary", ignored).permissions();
  return fmt::format("{} {} {} {}\n", digest_of_file(entry / "key"),
                     digest_of_file(entry / "manifest"), digest_of_file(entry / "binary"),
                     (mode & fs::perms::owner_exec) != fs::perms::none);
}

// KERNEL_LAB_CACHE may name a folder that holds other things too.
std::vector<fs::path> entries_in(const fs::path& folder) {
  const std::size_t digits = support::digest("").size();
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (fs::directory_iterator at(folder, ignored), end; at != end; at.increment(ignored))
    if (at->path().filename().string().find("kernel-lab-") == digits) entries.push_back(*at);
  return entries;
}

// The compiler's own files often need the same disk.
void make_room(const fs::path& folder) {
  std::error_code ignored;  // Another lab may be doing the same.
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const fs::path& entry : entries_in(folder))
    by_age.emplace(fs::last_write_time(entry, ignored), entry);
  const auto idle_since = fs::file_time_type::clock::now() - maybe_in_use;
  std::size_t count = by_age.size();
  for (const auto& [used_at, entry] : by_age) {
    const bool is_short = fs::space(folder, ignored).available < room_to_compile;
    if (count-- < most_entries && !(is_short && used_at < idle_since)) break;
    fs::remove_all(entry, ignored);
  }
}

}  // namespace

Cache::Cache(std::string key) : key_(std::move(key)), prefix_(support::digest(key_)) {
  const char* chosen = std::getenv("KERNEL_LAB_CACHE");
  folder_ = fs::absolute(chosen && *chosen ? chosen : config::cache);
}

std::optional<Cache::Entry> Cache::find() const {
  std::error_code ignored;
  for (const fs::path& entry : entries_in(folder_)) {
    if (!entry.filename().string().starts_with(prefix_)) continue;
    if (support::read_file(entry / "checksum") != checksum_of(entry)) {
      fs::remove_all(entry, ignored);
      continue;
    }
    const std::string manifest = support::read_file(entry / "manifest").value_or("");
    const std::vector<std::string_view> lines = support::split_lines(manifest);
    if (support::read_file(entry / "key") != key_ || lines.size() < 2 ||
        !std::all_of(lines.begin() + 2, lines.end(), still_holds))
      continue;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
    return Entry{entry / "binary", std::string(lines[0]), std::string(lines[1])};
  }
  make_room(folder_);
  return std::nullopt;
}

fs::path Cache::store(const Entry& entry, const std::vector<fs::path>& includes,
                      fs::file_time_type compiled_at) const try {
  std::string manifest = entry.compiled_in + "\n" + entry.compiled_for + "\n";
  for (const fs::path& file : includes) {
    // A header saved while the compiler ran may not be the one that it read.
    std::error_code ignored;
    const auto saved_at = fs::last_write_time(file, ignored);
    const bool unsure = saved_at >= compiled_at && saved_at <= fs::file_time_type::clock::now();
    manifest += fmt::format("{} {}\n", unsure ? "unsure" : digest_of_file(file), file.string());
  }
  fs::create_directories(folder_);
  const support::TemporaryFolder draft(folder_);
  fs::copy_file(entry.binary, draft.path() / "binary");
  // A network file system may drop the bytes that it has no room for, and say so only later.
  if (support::read_file(draft.path() / "binary") != support::read_file(entry.binary))
    return entry.binary;
  support::write_file(draft.path() / "key", key_);
  support::write_file(draft.path() / "manifest", manifest);
  support::write_file(draft.path() / "checksum", checksum_of(draft.path()));
  const fs::path place = folder_ / (prefix_ + draft.path().filename().string());
  fs::rename(draft.path(), place);
  return place / "binary";
} catch (const std::runtime_error&) {
  return entry.binary;
}

}  // namespace lab::toolchain
