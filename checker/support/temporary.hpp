// Folders that must not outlive the lab, however it ends.
#pragma once

#include <sys/types.h>

#include <filesystem>

namespace lab::support {

std::filesystem::path temporary_root();  // Throws CannotJudge if TMPDIR names no folder.

// A new private folder, removed with all that it holds. It is locked while it is in use, so one
// that a killed lab left behind is known by its free lock.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = temporary_root());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

// Removes those that this user's labs on this host have left in `parent`, or by default in the
// temporary folder. It never fails.
void remove_abandoned_folders(std::filesystem::path parent = {});

// While it lives, another process waits to remove this one's folders if this one is killed.
// Make it before any thread is started.
class Janitor {
 public:
  Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

 private:
  pid_t id_ = -1;
};

}  // namespace lab::support
