#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/process.hpp"

namespace lab::support {
namespace {

namespace fs = std::filesystem;

bool write_through(const fs::path& file, std::string_view bytes) {
  const Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (out.get() < 0) return false;
  while (!bytes.empty()) {
    const ssize_t count = write(out.get(), bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return fsync(out.get()) == 0 || errno == EINVAL;  // Not every file system can.
}

}  // namespace

std::optional<std::string> read_file(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return std::nullopt;
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& file, std::string_view bytes) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << bytes).flush()) throw cannot_write(file, errno);
}

void replace_file(const fs::path& file, std::string_view bytes) {
  const fs::path draft =
      file.parent_path() / fmt::format(".{}.{}.new", file.filename().string(), syscall(SYS_gettid));
  if (write_through(draft, bytes) && rename(draft.c_str(), file.c_str()) == 0) return;
  const int error = errno;
  unlink(draft.c_str());
  throw cannot_write(file, error);
}

CannotJudge cannot_write(const fs::path& file, int error) {
  return CannotJudge(fmt::format("Cannot write {}: {}.", shown_path(file), std::strerror(error)));
}

void require_source(const fs::path& file) {
  std::error_code ignored;
  const char* why = nullptr;
  if (access(file.c_str(), R_OK) != 0)
    why = std::strerror(errno);
  else if (!fs::is_regular_file(file, ignored))
    why = "It is not an ordinary file";
  if (why) throw UsageError(fmt::format("Cannot read {}: {}.", shown_path(file), why));
}

fs::path full_path(const fs::path& file) {
  std::error_code ignored;
  const fs::path whole = fs::current_path() / file;
  const fs::path folder = fs::canonical(whole.parent_path(), ignored);
  return folder.empty() ? whole : folder / whole.filename();
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string shown_path(const fs::path& file) {
  std::error_code ignored;
  const fs::path relative = file.lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

}  // namespace lab::support
