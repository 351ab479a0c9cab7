#include "classroom/archive.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <clocale>
#include <cstring>
#include <memory>
#include <sstream>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#ifdef LAB_HAS_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

namespace lab::classroom {
namespace {

using std::filesystem::path;

struct ZippedFile {
  std::string bytes;
  std::filesystem::perms permissions{0644};
};

std::vector<std::string> parts_of(std::string name, const char* old_encoding) {
  if (!support::is_utf8(name)) name = support::convert(name, old_encoding, "UTF-8").value_or("?");
  std::vector<std::string> parts;
  std::istringstream whole(name);
  for (std::string part; std::getline(whole, part, '/');)
    if (!part.empty() && part != ".") parts.push_back(part);
  return parts;
}

void walk_folder(const path& top, const Visit& visit,
                 const std::function<bool(const path&)>& enters) {
  for (std::filesystem::recursive_directory_iterator at(top), end; at != end; ++at) {
    const path file = *at;
    const auto status = at->symlink_status();
    if (is_directory(status) && !enters(file)) {
      at.disable_recursion_pending();
      continue;
    }
    const auto read = [&](std::size_t most) -> std::optional<std::string> {
      if (file_size(file) > most) return std::nullopt;
      if (auto bytes = support::read_file(file)) return bytes;
      throw Refused(
          fmt::format("{} cannot be read: {}.", file.filename().string(), std::strerror(errno)));
    };
    const Entry::Kind other = is_directory(status) ? Entry::folder : Entry::link;
    visit({parts_of(file.lexically_relative(top), "LATIN1"),
           is_regular_file(status) ? Entry::file : other, read});
  }
}

#ifdef LAB_HAS_LIBARCHIVE

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t most_entries = 500'000;
constexpr std::size_t longest_entry_name = 4096;
constexpr std::uint64_t harmless_bytes = 64 << 20;  // Past this, the ratio counts.
constexpr std::uint64_t largest_ratio = 100;

// libarchive gives and takes names in the locale's encoding.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static inline locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before_ = uselocale(utf8);
};

std::string error_of(archive* handle) {
  const char* text = archive_error_string(handle);
  return text ? text : "it is cut short";
}

const char* danger_in(archive_entry* header, const std::string& name, const Entry& entry) {
  if (name.starts_with('/') || std::ranges::count(entry.path, "..") != 0)
    return "leads out of the archive";
  if (archive_entry_hardlink(header) || archive_entry_filetype(header) == AE_IFLNK)
    return "is a link";
  return name.size() > longest_entry_name ? "has too long a name" : nullptr;
}

void walk_archive(const std::function<int(archive*)>& open, std::uint64_t packed_bytes,
                  const std::string& name, const Visit& visit) {
  const Utf8Locale locale;
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  // Not every format and filter: some start other programs.
  for (const auto support :
       {archive_read_support_format_zip_seekable, archive_read_support_format_tar,
        archive_read_support_format_7zip, archive_read_support_filter_gzip})
    support(reader.get());
  const auto damaged = [&] {
    return Refused(fmt::format("{} cannot be read as an archive: {}.", name,
                               support::trim(error_of(reader.get()))));
  };
  if (open(reader.get()) != ARCHIVE_OK) throw damaged();

  const auto read = [&](std::size_t most) -> std::optional<std::string> {
    std::string bytes;
    for (std::array<char, block_bytes> block; bytes.size() <= most;) {
      const la_ssize_t count = archive_read_data(reader.get(), block.data(), block.size());
      if (count < 0) throw damaged();
      if (count == 0) return bytes;
      bytes.append(block.data(), count);
    }
    return std::nullopt;
  };
  std::uint64_t room = std::max(harmless_bytes, largest_ratio * packed_bytes);
  archive_entry* header = nullptr;
  for (std::size_t count = 0;; ++count) {
    const int status = archive_read_next_header(reader.get(), &header);
    if (status == ARCHIVE_EOF) return;
    if (status < ARCHIVE_WARN || !archive_entry_pathname(header)) throw damaged();
    std::string inner = archive_entry_pathname(header);
    std::ranges::replace(inner, '\\', '/');
    const Entry entry{parts_of(inner, "CP437"),
                      archive_entry_filetype(header) == AE_IFDIR ? Entry::folder : Entry::file,
                      read};
    const char* danger = danger_in(header, inner, entry);
    const auto size = std::uint64_t(archive_entry_size(header));
    if (size > room) danger = "expands to far more than the archive's size";
    if (count == most_entries) danger = "is past the limit of 500,000 files";
    if (danger)
      throw Refused(fmt::format(
          "{} is refused: {} in it {}.", name,
          support::convert(inner.substr(0, 200), "UTF-8", "UTF-8").value_or("a file"), danger));
    room -= size;
    if (!entry.path.empty()) visit(entry);
  }
}

void walk_archive_file(const path& file, const Visit& visit) {
  walk_archive(
      [&](archive* reader) {
        return archive_read_open_filename(reader, file.c_str(), block_bytes);
      },
      file_size(file), support::shown_path(file), visit);
}

void write_archive(const path& zip, const std::map<std::string, ZippedFile>& files) {
  const Utf8Locale locale;
  const support::TemporaryFolder drafts;
  const path draft = drafts.path() / "draft.zip";
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const auto require = [&](bool succeeded) {
    if (!succeeded)
      throw support::CannotJudge(
          fmt::format("Cannot write {}: {}.", support::shown_path(zip), error_of(writer.get())));
  };
  archive_write_set_format_zip(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  require(archive_write_open_filename(writer.get(), draft.c_str()) == ARCHIVE_OK);
  for (const auto& [name, file] : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(),
                                                                               archive_entry_free);
    archive_entry_set_pathname(header.get(), name.c_str());
    archive_entry_set_mode(header.get(), AE_IFREG | mode_t(file.permissions));
    archive_entry_set_size(header.get(), la_int64_t(file.bytes.size()));
    archive_entry_set_mtime(header.get(), std::time(nullptr), 0);
    require(archive_write_header(writer.get(), header.get()) >= ARCHIVE_WARN &&
            archive_write_data(writer.get(), file.bytes.data(), file.bytes.size()) >= 0);
  }
  require(archive_write_close(writer.get()) == ARCHIVE_OK);
  support::replace_file(zip, support::read_file(draft).value_or(""));
}

#else

[[noreturn]] void lack_library() {
  throw support::CannotJudge(
      "Archives need libarchive, and the lab was built without it. Install it (Debian's package is "
      "libarchive-dev), remove the build folder, and try again.");
}
void walk_archive_file(const path& /*file*/, const Visit& /*visit*/) { lack_library(); }
void write_archive(const path& /*zip*/, const std::map<std::string, ZippedFile>& /*files*/) {
  lack_library();
}

#endif

}  // namespace

bool is_archive_name(const std::string& name) {
  return std::ranges::any_of(
      std::array{".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar"},
      [&](const char* ending) { return support::lower(name).ends_with(ending); });
}

void walk(const path& folder_or_archive, const Visit& visit,
          const std::function<bool(const path&)>& enters) {
  if (is_directory(folder_or_archive)) return walk_folder(folder_or_archive, visit, enters);
  support::require_source(folder_or_archive);
  walk_archive_file(folder_or_archive, visit);
}

void write_zip(const path& zip, const path& folder) {
  std::map<std::string, ZippedFile> files;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder))
    if (const std::optional<std::string> bytes = support::read_file(file))
      files[file.path().lexically_relative(folder)] = {*bytes, file.status().permissions()};
  write_archive(zip, files);
}

void write_zip(const path& zip, const std::map<std::string, std::string>& files) {
  std::map<std::string, ZippedFile> zipped;
  for (const auto& [name, bytes] : files) zipped[name] = {bytes};
  write_archive(zip, zipped);
}

#ifdef LAB_HAS_LIBARCHIVE

bool has_archive_library() { return true; }

void walk_archive_in(const std::string& bytes, const std::string& name, const Visit& visit) {
  walk_archive(
      [&](archive* reader) { return archive_read_open_memory(reader, bytes.data(), bytes.size()); },
      bytes.size(), name, visit);
}

#else

bool has_archive_library() { return false; }
void walk_archive_in(const std::string& /*bytes*/, const std::string& /*name*/,
                     const Visit& /*visit*/) {
  lack_library();
}

#endif

}  // namespace lab::classroom
