// A result that people edit. The lab keeps what it wrote, so that it can tell their changes.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lab::classroom {

class Published {
 public:
  Published(const std::filesystem::path& folder, const std::string& name);

  const std::filesystem::path& file() const { return file_; }
  const std::filesystem::path& written() const { return written_; }  // Older labs kept none.
  bool is_edited() const;

  // Copies the file as it stands to edited/, and says where.
  std::string keep_copy() const;
  void accept() const;  // Its edits are taken in, and count no more.
  // Without a copy of what was written, a file that differs is kept, and this says so.
  std::optional<std::string> write(const std::string& bytes) const;

 private:
  std::filesystem::path file_;
  std::filesystem::path written_;
  std::filesystem::path draft_;  // Becomes file_,
  std::filesystem::path next_;   // and then this becomes written_.
};

}  // namespace lab::classroom
