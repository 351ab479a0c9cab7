#include "classroom/published.hpp"

#include <fmt/format.h>

#include "classroom/stored.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace lab::classroom {

namespace fs = std::filesystem;

Published::Published(const fs::path& folder, const std::string& name)
    : file_(folder / name),
      written_(folder / ".written" / name),
      draft_(folder / ".written" / (name + ".draft")),
      next_(folder / ".written" / (name + ".next")) {
  // After a kill within write(), the draft is gone just if the file was replaced.
  if (fs::exists(next_) && !fs::exists(draft_)) fs::rename(next_, written_);
  fs::remove(next_);
  fs::remove(draft_);
}

bool Published::is_edited() const {
  const auto now = support::read_file(file_);
  const auto before = support::read_file(written_);
  return now && before && now != before;
}

std::string Published::keep_copy() const {
  const std::string bytes = support::read_file(file_).value_or("");
  const fs::path copy =
      file_.parent_path() / "edited" /
      fmt::format("{}-{}.csv", file_.stem().string(), support::digest(bytes).substr(0, 8));
  update_file(copy, bytes);
  return support::shown_path(copy);
}

void Published::accept() const { update_file(written_, support::read_file(file_).value_or("")); }

std::optional<std::string> Published::write(const std::string& bytes) const {
  const auto now = support::read_file(file_);
  std::optional<std::string> notice;
  if (now && now != bytes && !fs::exists(written_))
    notice = fmt::format(
        "An older lab wrote {}, so any edits of yours in it cannot be told from its marks. It is "
        "kept as {}. Give any such mark again with ./lab mark.",
        file_.filename().string(), keep_copy());
  else if (is_edited())
    notice = fmt::format("Your {} is kept as {}.", file_.filename().string(), keep_copy());
  if (now == bytes) {
    accept();
    return notice;
  }
  update_file(draft_, bytes);
  update_file(next_, bytes);
  fs::rename(draft_, file_);
  fs::rename(next_, written_);
  return notice;
}

}  // namespace lab::classroom
