#include "support/temporary.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <set>
#include <thread>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace lab::support {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view random_part = "XXXXXX";
constexpr std::chrono::milliseconds janitors_tick{50};
constexpr int janitors_sweeps = 40;  // The lab's children take a moment to follow it.

// It names the host, because a shared file system may not show another host's locks.
std::string folder_stem() {
  utsname system{};
  uname(&system);
  return fmt::format("kernel-lab-tmp.{}.", digest(system.nodename).substr(10));
}

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  if (!ignored) return;
  // The code that ran here may have locked its folders.
  fs::permissions(folder, fs::perms::owner_all, ignored);
  for (fs::recursive_directory_iterator at(folder, ignored), end; at != end; at.increment(ignored))
    if (is_directory(at->symlink_status(ignored)))
      fs::permissions(*at, fs::perms::owner_all, ignored);
  fs::remove_all(folder, ignored);
}

[[noreturn]] void clean_up_after(pid_t lab) {
  setsid();  // A signal for the lab's group must not reach it.
  // It must not keep the lab's locks and pipes open.
  std::vector<int> inherited;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator("/proc/self/fd", ignored))
    inherited.push_back(std::stoi(file.filename()));
  for (const int descriptor : inherited) close(descriptor);

  while (getppid() == lab) std::this_thread::sleep_for(janitors_tick);
  for (int sweeps = 0; sweeps < janitors_sweeps; ++sweeps) {
    remove_abandoned_folders();
    std::this_thread::sleep_for(janitors_tick);
  }
  _exit(0);
}

}  // namespace

fs::path temporary_root() {
  std::error_code error;
  fs::path root = fs::temp_directory_path(error);
  if (error)
    throw CannotJudge("The variable TMPDIR names no folder. Make that folder, or unset it.");
  return root;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  thread_local std::set<fs::path> swept;
  if (swept.insert(parent).second) remove_abandoned_folders(parent);
  for (;;) {
    std::string name = parent / (folder_stem() += random_part);
    if (!mkdtemp(name.data()))
      throw CannotJudge(
          fmt::format("Cannot make a folder in {}: {}.", parent.string(), std::strerror(errno)));
    lock_ = open_folder(name);
    // Where there are no locks, nothing is ever taken for abandoned.
    while (flock(lock_, LOCK_EX) != 0 && errno == EINTR) {
    }
    // Until it was locked, another lab could take it for abandoned.
    std::error_code gone;
    path_ = fs::canonical(name, gone);
    if (!gone) return;
    close(lock_);
    if (gone != std::errc::no_such_file_or_directory) throw cannot_write(name, gone.value());
  }
}

TemporaryFolder::~TemporaryFolder() {
  remove_folder(path_);
  close(lock_);
}

void remove_abandoned_folders(fs::path parent) {
  const std::string stem = folder_stem();
  std::error_code ignored;
  if (parent.empty()) parent = fs::temp_directory_path(ignored);
  for (fs::directory_iterator at(parent, ignored), end; at != end; at.increment(ignored)) {
    const std::string name = at->path().filename();
    if (!name.starts_with(stem) || name.size() != stem.size() + random_part.size()) continue;
    const Descriptor folder(open_folder(*at));
    struct stat status{};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      remove_folder(*at);
  }
}

Janitor::Janitor() {
  const pid_t lab = getpid();
  id_ = fork();
  if (id_ == 0) clean_up_after(lab);
}

Janitor::~Janitor() {
  if (id_ < 0) return;
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace lab::support
