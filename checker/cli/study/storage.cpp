#include "cli/study/storage.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "course/catalog/lesson.hpp"
#include "support/files.hpp"

namespace lab::cli {

namespace fs = std::filesystem;
using support::cannot_write;

fs::path study_folder() { return course::course_folder() / ".progress"; }

support::Descriptor lock_study_folder() {
  std::error_code error;
  fs::create_directory(study_folder(), error);
  if (error) throw cannot_write(study_folder(), error.value());
  const fs::path file = study_folder() / "lock";
  support::Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.get() < 0) throw cannot_write(file, errno);
  // Some network file systems have no locks. Writes are still whole there.
  while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
  return lock;
}

fs::path unused_name(const fs::path& like) {
  for (unsigned number = 1;; ++number) {
    const fs::path name = like.parent_path() / fmt::format("{}-{}{}", like.stem().string(), number,
                                                           like.extension().string());
    if (!exists(symlink_status(name))) return name;
  }
}

}  // namespace lab::cli
