// Marks and comments that a person gave. Each command adds one file, whole or not at all, and none
// is ever changed, so neither a kill nor a regrade can lose one.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lab::classroom {

inline constexpr const char* total_part = "total";

struct HandEntry {
  enum Kind : std::uint8_t { mark, withdrawal, comment, note };  // No student sees a note.

  Kind kind = mark;
  std::string key;   // A Person's.
  std::string part;  // A lesson's number, a hand part's name in lower case, or total_part.
  double points = 0;
  std::string text = {};  // A mark's reason.
  bool is_final = true;   // No late penalty is taken from it.
  std::string work = {};  // A digest of the files that it was given for.
  std::string at = {};
  std::string by = {};
};

class Journal {
 public:
  explicit Journal(std::filesystem::path folder);  // Throws UsageError if a file is damaged.

  // The latest, unless it is a mark that was withdrawn, or a comment that was emptied.
  const HandEntry* standing(HandEntry::Kind kind, const std::string& key,
                            const std::string& part) const;
  bool has_marks_for(const std::string& key) const;
  std::vector<HandEntry> all_standing() const;

  // Leaves out those that would change nothing.
  void add(std::vector<HandEntry> entries);

 private:
  void apply(const HandEntry& entry);

  std::filesystem::path folder_;
  unsigned long last_file_ = 0;
  std::map<std::tuple<std::string, HandEntry::Kind, std::string>, HandEntry> standing_;
};

}  // namespace lab::classroom
